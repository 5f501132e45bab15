/* The floating-point modes that a host program might leave set. */
#ifndef TEST_FLOAT_MODES_H
#define TEST_FLOAT_MODES_H

/* Each of the four rounding modes, with and without flushing subnormals to zero. */
enum { DEFAULT_FLOAT_MODE = 0, FLOAT_MODES = 8 };

void set_float_mode(int mode);

/* This thread's mode, as its arithmetic reveals it. */
int current_float_mode(void);

/* Returns to the default, and fails the test unless the mode was still `mode`. */
void leave_float_mode(int mode);

#endif
