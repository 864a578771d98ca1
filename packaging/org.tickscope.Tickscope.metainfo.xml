<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.tickscope.Tickscope</id>
  <name>Tickscope</name>
  <summary>See where the time went in kernel and firmware traces</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Tickscope shows ftrace, Perfetto, LTTng and RTOS traces on a timeline. For any range, it gives the time of each
      process, C-state and P-state residency, interrupt and wakeup latencies, and the shapes of calls that occur.
      It says why a thread was late and why a CPU does not sleep, and it compares two recordings.
      It records this machine, a board over ssh or an Android device.
    </p>
  </description>
  <launchable type="desktop-id">org.tickscope.Tickscope.desktop</launchable>
  <provides>
    <binary>tickscope</binary>
    <binary>tickscope-cli</binary>
    <mediatype>application/x-trace-cmd-data</mediatype>
    <mediatype>application/x-perfetto-trace</mediatype>
    <mediatype>application/x-systemview-recording</mediatype>
    <mediatype>application/x-tracex-dump</mediatype>
    <mediatype>application/x-ctf-trace</mediatype>
    <mediatype>application/x-tickscope-view</mediatype>
    <mediatype>text/x-ftrace</mediatype>
    <mediatype>text/x-ftrace-function-graph</mediatype>
    <mediatype>text/x-systrace</mediatype>
    <mediatype>application/x-chrome-trace+json</mediatype>
    <mediatype>application/x-frame-recording+json</mediatype>
    <mediatype>text/x-ring-buffer-dump</mediatype>
    <mediatype>text/x-sof-mtrace</mediatype>
    <mediatype>text/x-tsc-event-log</mediatype>
    <mediatype>text/x-tickscope-log</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
