/* The driver API's launches. */
#ifndef COCL_RUNTIME_DRIVER_LAUNCH_H
#define COCL_RUNTIME_DRIVER_LAUNCH_H

/* Drop what cuParamSetv and its like have stored for FUNCTION. */
void launch_forget_settings(const void *function);

#endif
