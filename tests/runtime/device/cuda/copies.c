/* Copies through a mailbox, on an emulated GPU that reads the host's bytes as late as it may. */
#include "runtime/device/device.h"
#include "runtime/loops.h"
#include "support/gpu.h"

#include <string.h>

static uint8_t *random_bytes(size_t count)
{
    uint8_t *bytes = ARRAY(uint8_t, count + sizeof(uint64_t));
    for (size_t i = 0; i < count; i += sizeof(uint64_t))
        memcpy(bytes + i, &(uint64_t){random_bits()}, sizeof(uint64_t));
    return bytes;
}

Test(cuda_copies, keep_every_byte_however_many_are_queued)
{
    enum { BYTES = 21 << 20 };
    const uint8_t *expected = random_bytes(BYTES);
    uint8_t *reused = ARRAY(uint8_t, BYTES);
    for_each_trial(4) {
        const rt_context *gpu = gpu_context((emulation){0}, (rt_execution){.threads = 3});
        RT_SCOPED rt_arena arena = {0};
        uint8_t *there = NULL;
        assert_ok(RT_NEW_ON_DEVICE(there, &arena, gpu, BYTES));
        for (size_t done = 0, count = 0; done < BYTES; done += count) {
            count = random_length(BYTES - done);
            assert_ok(rt_send(there + done, gpu, memcpy(reused, expected + done, count), count));
            if (count && one_in(10)) {
                assert_ok(rt_fetch(reused, gpu, there + done + count - 1, 1));
                assert_that(*reused == expected[done + count - 1]);
            }
        }
        assert_ok(rt_fetch(reused, gpu, there, BYTES));
        assert_that(memcmp(reused, expected, BYTES) == 0);
    }
}

Test(cuda_copies, do_not_wait_when_they_are_short)
{
    const rt_context *gpu = gpu_context((emulation){0}, (rt_execution){0});
    RT_SCOPED rt_arena arena = {0};
    uint8_t *there = NULL;
    assert_ok(RT_NEW_ON_DEVICE(there, &arena, gpu, 1000));
    const uint8_t *bytes = random_bytes(1000);
    for (size_t i = 0; i < 100; i++)
        assert_ok(rt_send(there, gpu, bytes, 1000));
    assert_that(emulator_counted().waits == 0);
}

Test(cuda_device, is_an_error_if_absent_and_never_a_fallback)
{
    emulate((emulation){.no_device = true});
    const rt_execution execution = {.size = sizeof execution, .device = RT_DEVICE_CUDA};
    rt_context *context = NULL;
    assert_fails(rt_context_create(&context, &execution), RT_ERROR_UNAVAILABLE, "no GPU");
}
