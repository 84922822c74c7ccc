/* Lets a command that writes a folder clean up before a fatal signal ends it. */
#ifndef CLI_INTERRUPTION_H
#define CLI_INTERRUPTION_H

#include <stdbool.h>

/* From now on such a signal is only noted, and breaks off a read that waits. */
void defer_interruption(void);
bool is_interrupted(void);
/* Ends the process with the signal that was noted, if any. */
void resume_interruption(void);

#endif
