# bash-completion loads the file that has the command's name.
completiondir = $(datadir)/bash-completion/completions
completion_names = $(bin_PROGRAMS:tools/%=%)

install-data-hook:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	for name in $(completion_names); do \
		$(INSTALL_DATA) $(srcdir)/completion/cocl.bash '$(DESTDIR)$(completiondir)'/$$name || exit; \
	done

uninstall-hook:
	for name in $(completion_names); do rm -f '$(DESTDIR)$(completiondir)'/$$name; done
