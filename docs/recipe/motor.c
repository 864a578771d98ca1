// A made-up motor controller to try calltrace.c on. Its loop runs each millisecond, and its bus stalls once.
#include <stdint.h>

#define UNTRACED __attribute__((no_instrument_function))
#define TICKS_PER_MICROSECOND 25

void trace_dump(void);
uint32_t trace_ticks(void);
void trace_put(char c);
int main(void);

#ifdef __arm__
// The timer, the UART and the reset of QEMU's Cortex-M3 board mps2-an385.
#define REGISTER(address) (*(volatile uint32_t*)(address))

UNTRACED uint32_t trace_ticks(void)
{
    return ~REGISTER(0x40000004);
}

UNTRACED void trace_put(char c)
{
    while (REGISTER(0x40004004) & 1) {}
    REGISTER(0x40004000) = c;
}

UNTRACED void reset(void)
{
    REGISTER(0x40000008) = ~0U;
    REGISTER(0x40000000) = 1;
    REGISTER(0x40004010) = 16;
    REGISTER(0x40004008) = 1;
    main();
    REGISTER(0xe000ed0c) = 0x05fa0004;
    for (;;) {}
}

__attribute__((section(".vectors"))) void* const vectors[] = {(void*)0x20100000, reset};

static UNTRACED void wait_until(uint32_t ticks)
{
    while ((int32_t)(trace_ticks() - ticks) < 0) {}
}
#else
// On a PC time is only pretended, so that every run gives the same figures. The counter wraps after 100 ms.
#include <stdio.h>

static uint32_t now = 0U - 100000 * TICKS_PER_MICROSECOND;

UNTRACED uint32_t trace_ticks(void)
{
    return now;
}

UNTRACED void trace_put(char c)
{
    putchar(c);
}

static UNTRACED void wait_until(uint32_t ticks)
{
    now = ticks;
}
#endif

static UNTRACED void work(uint32_t microseconds)
{
    wait_until(trace_ticks() + microseconds * TICKS_PER_MICROSECOND);
}

static uint32_t period;

void wait_for_bus(void)
{
    work(period == 137 ? 410 : 5);
}

void spi_transfer(void)
{
    work(30 + period * 7 % 11);
}

void read_sensors(void)
{
    wait_for_bus();
    spi_transfer();
    spi_transfer();
}

void update_filter(void)
{
    work(110 + period * 13 % 37);
}

void set_pwm(void)
{
    work(20);
}

void control_loop(void)
{
    read_sensors();
    update_filter();
    set_pwm();
}

// It never returns on a board, so it is left out, and each pass of the loop is an outermost call.
UNTRACED int main(void)
{
    const uint32_t start = trace_ticks();
    for (period = 0; period < 250; ++period) {
        wait_until(start + period * 1000 * TICKS_PER_MICROSECOND);
        control_loop();
    }
    trace_dump();
    return 0;
}
