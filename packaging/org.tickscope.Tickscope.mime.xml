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
