/* The emulator's own checks can fail. */
#include "faults.h"
#include "support/gpu.h"

#include <signal.h>
#include <string.h>

static void assert_complains(fault kind, const char *words)
{
    unsigned total = 0;
    emulate(random_emulation());
    const char *complaint = run_faulty_kernel(&total, kind);
    cr_assert(complaint && strstr(complaint, words), "fault %d: %s", kind,
              complaint ? complaint : "none");

    emulate(random_emulation());
    assert_that(!run_faulty_kernel(&total, NO_FAULT) && total == RIGHT_TOTAL);
}

Test(emulator, sees_threads_that_never_meet)
{
    assert_complains(PARTIAL_SHUFFLE, "others never reach");
    assert_complains(DIVERGENT_BARRIER, "others never reach");
    assert_complains(WARP_SKIPS_BARRIER, "others never reach");
    assert_complains(PARTIAL_MASK, "among part of a warp");
}

Test(emulator, sees_races)
{
    assert_complains(MISSING_BARRIER, "shared memory in a race");
    assert_complains(PLAIN_ADD_ACROSS_BLOCKS, "device memory in a race");
}

Test(emulator, sees_stray_accesses)
{
    assert_complains(SHARED_OVERRUN, "past its shared memory");
    assert_complains(LOCAL_OVERRUN, "past its local memory");
    assert_complains(ARRAY_OVERRUN, "outside every array");
    assert_complains(MISALIGNED_LOAD, "reads a misaligned value");
    assert_complains(HOST_POINTER, "reads host memory");
}

Test(emulator, refuses_what_it_does_not_know_or_a_device_would)
{
    assert_complains(UNKNOWN_INSTRUCTION, "does not know `ex2.approx");
    assert_complains(OVERSIZED_BLOCK, "refused");
}

Test(emulator, keeps_the_host_out_of_device_memory, .signal = SIGSEGV)
{
    signal(SIGSEGV, SIG_DFL); /* a sanitizer may have taken it */
    run_faulty_kernel(&(unsigned){0}, HOST_READS_DEVICE);
}
