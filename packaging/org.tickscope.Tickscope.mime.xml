<?xml version="1.0" encoding="UTF-8"?>
<!-- A file's name counts before its content, so no pattern here takes a common ending such as *.json or *.txt. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-trace-cmd-data">
    <comment>trace-cmd recording</comment>
    <magic priority="80">
      <match type="string" offset="0" value="\x17\x08\x44tracing"/>
    </magic>
    <glob pattern="trace.dat"/>
  </mime-type>
  <mime-type type="application/x-perfetto-trace">
    <comment>Perfetto trace</comment>
    <glob pattern="*.pftrace"/>
    <glob pattern="*.perfetto-trace"/>
    <glob pattern="*.perfetto"/>
  </mime-type>
  <mime-type type="application/x-systemview-recording">
    <comment>SystemView recording</comment>
    <glob pattern="*.svdat"/>
  </mime-type>
  <mime-type type="application/x-tracex-dump">
    <comment>ThreadX TraceX dump</comment>
    <magic priority="60">
      <match type="big32" offset="0" value="0x54585442"/>
      <match type="little32" offset="0" value="0x54585442"/>
    </magic>
    <glob pattern="*.trx" weight="40"/>
  </mime-type>
  <mime-type type="application/x-ctf-trace">
    <comment>Part of a CTF trace</comment>
    <magic priority="60">
      <match type="string" offset="0" value="/* CTF 1"/>
      <match type="big32" offset="0" value="0x75d11d57"/>
      <match type="little32" offset="0" value="0x75d11d57"/>
      <match type="big32" offset="0" value="0xc1fc1fc1"/>
      <match type="little32" offset="0" value="0xc1fc1fc1"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-tickscope-view">
    <comment>Tickscope view</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.tickscope"/>
  </mime-type>
  <mime-type type="text/x-ftrace">
    <comment>ftrace text</comment>
    <sub-class-of type="text/plain"/>
    <magic priority="60">
      <match type="string" offset="0" value="# tracer: "/>
    </magic>
    <glob pattern="*.ftrace"/>
    <glob pattern="*.atrace"/>
  </mime-type>
  <mime-type type="text/x-ftrace-function-graph">
    <comment>function_graph text</comment>
    <sub-class-of type="text/x-ftrace"/>
    <magic priority="70">
      <match type="string" offset="0" value="# tracer: function_graph"/>
    </magic>
  </mime-type>
  <mime-type type="text/x-systrace">
    <comment>Android systrace page</comment>
    <sub-class-of type="text/html"/>
    <magic priority="80">
      <match type="string" offset="0:512" value="&lt;title&gt;Android System Trace"/>
    </magic>
    <glob pattern="*.systrace"/>
    <glob pattern="*.systrace.html" weight="90"/>
  </mime-type>
  <mime-type type="application/x-chrome-trace+json">
    <comment>Chrome JSON trace</comment>
    <sub-class-of type="application/json"/>
    <magic priority="60">
      <match type="string" offset="1:64" value="&quot;traceEvents&quot;"/>
    </magic>
    <glob pattern="*.trace.json" weight="60"/>
  </mime-type>
  <mime-type type="application/x-frame-recording+json">
    <comment>Frame recording</comment>
    <sub-class-of type="application/x-chrome-trace+json"/>
    <magic priority="70">
      <match type="string" offset="1:64" value="&quot;halo&quot;"/>
      <match type="string" offset="1:64" value="&quot;halo_parts&quot;"/>
    </magic>
  </mime-type>
  <mime-type type="text/x-ring-buffer-dump">
    <comment>Ring-buffer dump of calls</comment>
    <sub-class-of type="text/plain"/>
    <magic priority="60">
      <match type="string" offset="0:256" value="Dump iteration "/>
    </magic>
    <glob pattern="ring_buffer_dump.txt" weight="60"/>
  </mime-type>
  <mime-type type="text/x-sof-mtrace">
    <comment>Sound Open Firmware mtrace</comment>
    <sub-class-of type="text/plain"/>
    <magic priority="60">
      <match type="string" offset="0:2048" value=" perf comp_copy "/>
    </magic>
    <glob pattern="*.mtrace"/>
  </mime-type>
  <mime-type type="text/x-tsc-event-log">
    <comment>TSC event log</comment>
    <sub-class-of type="text/plain"/>
    <magic priority="60">
      <match type="string" offset="0:256" value="\tCALL_START_"/>
      <match type="string" offset="0" value="CALL_START_"/>
    </magic>
  </mime-type>
  <mime-type type="text/x-tickscope-log">
    <comment>Firmware event log</comment>
    <sub-class-of type="text/csv"/>
    <magic priority="60">
      <match type="string" offset="0" value="ticks,event,"/>
      <match type="string" offset="0" value="cycles,event,"/>
      <match type="string" offset="0" value="time_us,event,"/>
      <match type="string" offset="0" value="time_ns,event,"/>
    </magic>
    <glob pattern="*.trace.csv" weight="60"/>
  </mime-type>
</mime-info>
