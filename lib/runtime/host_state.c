#include "runtime/host_state.h"

#include <pthread.h>

static locale_t c_locale;

static void create_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

rt_host_state rt_host_state_suspend(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_c_locale);

    rt_host_state host = {.locale = uselocale(c_locale)};
    fegetenv(&host.floating_point);
    fesetenv(FE_DFL_ENV);
    return host;
}

void rt_host_state_restore(const rt_host_state *host)
{
    fesetenv(&host->floating_point);
    uselocale(host->locale);
}
