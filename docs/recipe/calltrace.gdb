# Writes the ring of calltrace.c to calls.csv. Halt the target, and then: source calltrace.gdb
set pagination off
set logging file calls.csv
set logging overwrite on
set logging redirect on
set logging enabled on
printf "ticks,event,address\n"
set $slots = sizeof(trace_ring) / sizeof(trace_ring[0])
set $n = trace_count < $slots ? 0 : trace_count - $slots
while $n != trace_count
    set $slot = trace_ring[$n++ % $slots]
    printf "%u,%c,0x%lx\n", $slot.ticks, $slot.event, (unsigned long)$slot.function
end
set logging enabled off
