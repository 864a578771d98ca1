// Notes each function's entry and exit in a ring. Build the rest of the firmware with -finstrument-functions.
#include <stdint.h>

#define UNTRACED __attribute__((no_instrument_function))
#define TRACE_SLOTS 4096 // A power of two.

// You supply these two, both UNTRACED: a counter that runs upwards, such as DWT->CYCCNT, and a write to the UART.
uint32_t trace_ticks(void);
void trace_put(char c);

struct {
    uint32_t ticks;
    char event;
    void* function;
} trace_ring[TRACE_SLOTS];
uint32_t trace_count;
volatile int trace_is_paused;

static UNTRACED void note(char event, void* function)
{
    if (trace_is_paused)
        return;
    const uint32_t slot = __atomic_fetch_add(&trace_count, 1, __ATOMIC_RELAXED) % TRACE_SLOTS;
    trace_ring[slot].ticks = trace_ticks();
    trace_ring[slot].event = event;
    trace_ring[slot].function = function;
}

UNTRACED void __cyg_profile_func_enter(void* function, void* site __attribute__((unused)))
{
    note('>', function);
}

UNTRACED void __cyg_profile_func_exit(void* function, void* site __attribute__((unused)))
{
    note('<', function);
}

static UNTRACED void put_hex(uintptr_t number, char after)
{
    trace_put('0');
    trace_put('x');
    for (int shift = 8 * sizeof number - 4; shift >= 0; shift -= 4)
        trace_put("0123456789abcdef"[number >> shift & 15]);
    trace_put(after);
}

// Prints the ring as CSV, the oldest event first.
UNTRACED void trace_dump(void)
{
    trace_is_paused = 1;
    for (const char* c = "ticks,event,address\n"; *c; ++c)
        trace_put(*c);
    for (uint32_t n = trace_count < TRACE_SLOTS ? 0 : trace_count - TRACE_SLOTS; n != trace_count; ++n) {
        put_hex(trace_ring[n % TRACE_SLOTS].ticks, ',');
        trace_put(trace_ring[n % TRACE_SLOTS].event);
        trace_put(',');
        put_hex((uintptr_t)trace_ring[n % TRACE_SLOTS].function, '\n');
    }
    trace_is_paused = 0;
}
