# Writes a benchmark's input: awk -v format=sof|tsc|frames|chrome-json|calls -f inputs.awk
# Each is 30 MB, but for calls, which has 10 million of them.

function put(line) { print line; size += length(line) + 1 }
function upTo(most) { return 1 + int(rand() * most) }

function sof(    cycles) {
    for (time = 1; size < limit; time += 0.01) {
        cycles = upTo(20000)
        put(sprintf("[%12.6f] <inf> component: comp_copy: comp:%d 0x%x perf comp_copy samples 48 period 1000 cpu avg %d peak %d", time, upTo(3), 65536 * upTo(3) + 4, cycles, cycles + upTo(9000)))
        if (upTo(8) == 1)
            put(sprintf("[%12.6f] <inf> ll_schedule: ll core 0 timer avg %d, max %d, overruns 0", time, cycles, upTo(90000)))
    }
}

function tsc(    pairs, pair) {
    split("CALL_START_EVAL CALL_ENTER_C CALL_START_EVAL CALL_ENTER_EVAL LOAD_GLOBAL_ENTER_EVAL LOAD_GLOBAL_EXIT_EVAL CALL_START_LLVM CALL_ENTER_LLVM", pairs)
    for (time = 42602597860025; size < limit;) {
        pair = 2 * upTo(4)
        put(sprintf("0\t%s\t%.0f", pairs[pair - 1], time += upTo(9000)))
        put(sprintf("0\t%s\t%.0f", pairs[pair], time += 200 + upTo(700)))
    }
}

function slice(name, start, duration) {
    put(sprintf("{\"ph\":\"X\",\"name\":\"%s\",\"pid\":1,\"tid\":1,\"ts\":%.3f,\"dur\":%.3f},", name, start, duration))
}

function slices(    part) {
    for (time = 0; size < limit; time += 16000) {
        slice("frame", time, 15000 + rand() * 900)
        for (part = 0; part < 7; part++)
            slice("scope" upTo(20), time + 2000 * part + 1, rand() * 1900)
    }
    print "{\"ph\":\"i\",\"name\":\"end\",\"pid\":1,\"tid\":1,\"ts\":0}]}"
}

function marker(text) {
    printf "a-%d [000] %d.%06d: tracing_mark_write: %s\n", pid, 1 + time / 1000000, time % 1000000, text
    time++
}

function calls(    count, child) {
    for (count = 0; count < 10000000; count += 5) {
        pid = upTo(8)
        marker("B|1|root")
        for (child = 0; child < 4; child++) {
            marker("B|1|f" upTo(6))
            marker("E")
        }
        marker("E")
    }
}

# A firmware's own log: four tasks that each call a few of 2,000 functions, some 30 deep at most.
function csv(    ticks, task, depth, open, callee, line, written) {
    print "cycles,event,name,task"
    while (written < limit) {
        task = upTo(4)
        do {
            ticks += 20 + upTo(400)
            if (depth == 0 || (depth < 30 && rand() < 0.49)) {
                callee = (depth == 0 ? task : open[depth - 1] * 7 + int(4 * rand() ^ 3)) % 2000
                open[depth++] = callee
                line = sprintf("%.0f,enter,function_%d,task%d", ticks, callee, task)
            } else {
                line = sprintf("%.0f,exit,function_%d,task%d", ticks, open[--depth], task)
            }
            written += length(line) + 1
            print line
        } while (depth > 0)
    }
}

# As many functions as a vmlinux has, as assembly source.
function functions(    count) {
    for (count = 0; count < 130000; count++)
        printf ".type kernel_function_%d, %%function\nkernel_function_%d: .skip 128\n.size kernel_function_%d, 128\n", count, count, count
}

# A million lines, each with an address somewhere within those.
function addresses(    count) {
    print "ticks,event,address"
    for (count = 0; count < 1000000; count++)
        printf "%d,pc,0x%x\n", 100 * count, 1048576 + int(rand() * 130000 * 128)
}

BEGIN {
    srand(1)
    limit = 30000000
    if (format == "sof") {
        sof()
    } else if (format == "tsc") {
        tsc()
    } else if (format == "csv") {
        csv()
    } else if (format == "functions") {
        functions()
    } else if (format == "addresses") {
        addresses()
    } else if (format == "calls") {
        calls()
    } else {
        print "{"
        if (format == "frames") {
            print "\"halo\": {\"header\": {\"part\": 1, \"last_part\": true, \"role\": \"host\", \"own_machine\": 0, \"build\": \"1\", \"platform\": \"linux\", \"map\": \"m\", \"players\": 1, \"start_utc\": \"\", \"start_s\": 0, \"duration_s\": 800, \"stop_reason\": \"\"}},"
            print "\"cpu_summary\": {\"frames\": 1, \"ticks\": 1, \"columns\": [\"name\", \"count\", \"total_ms\", \"max_ms\"], \"rows\": [[\"frame\", 1, 1, 1]], \"worst_frames\": {\"columns\": [\"frame\", \"at_s\", \"frame_ms\", \"ticks\", \"longest\"], \"rows\": []}},"
        }
        print "\"traceEvents\": ["
        slices()
    }
}
