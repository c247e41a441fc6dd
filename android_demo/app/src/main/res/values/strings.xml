<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="app_name">polyp-edge</string>
    <string name="notice">Research software. Not a medical device.</string>
    <string name="camera">Camera</string>
    <string name="photo">Photo</string>
    <string name="benchmark">Benchmark</string>
    <string name="camera_refused">The camera is not allowed. Tap Camera to be asked again, allow it in Settings, or pick a photo.</string>
    <string name="camera_failed">No camera could be opened. You can still pick a photo.</string>
    <string name="benchmarking">Timing a drawn frame. Leave the app open…</string>
    <string name="readout">Findings: %1$d · %2$d ms</string>
    <string name="unusable">Blank or no signal: nothing was examined</string>
</resources>
