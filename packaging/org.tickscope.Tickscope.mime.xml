<?xml version="1.0" encoding="UTF-8"?>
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
  </mime-type>
</mime-info>
