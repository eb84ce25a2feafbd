TESTS += \
	t/programs/basic.sh \
	t/programs/buffer.sh \
	t/programs/device.sh \
	t/programs/host.sh
