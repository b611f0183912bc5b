// Puts off Ctrl-C and its kin while there are children or temporary files to clear away.
#ifndef DRIVER_INTERRUPTS_H
#define DRIVER_INTERRUPTS_H

// Holds nest. An interrupt that came in between takes effect at the last release.
void interrupts_hold(void);
void interrupts_release(void);
// Under a hold: sleeps until a child ends, an interrupt comes, or a moment has passed.
void interrupts_wait(void);
bool interrupts_pending(void);

#endif
