/* Training in a new process, whose libm is kept from using FMA. */
#ifndef CLI_SUPPORT_NEW_PROCESS_H
#define CLI_SUPPORT_NEW_PROCESS_H

#include "support/command.h"

/* It needs glibc, FMA, and files that can be read twice. */
bool can_hide_fma(const request *r);

/* As rt_verify_options.train_without_fma, for a request. */
RT_CHECKED rt_status train_without_fma(char *fingerprint, const request *r, const char *relax);

#endif
