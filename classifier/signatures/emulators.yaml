- id: emulator-boot
  reason: The Android emulator did not boot.
  any:
    - '(?i)time(?:d )?out (?:while )?waiting for (?:the )?emulator to (?:boot|start)'
    - '(?i)emulator (?:failed to|did not|didn''t) (?:boot|finish booting)|(?:failed|unable) to boot (?:the )?emulator'
    - 'detected a hanging thread ''QEMU2'
    - 'Can''t find service: (?:package|activity)'
    - 'ShellCommandUnresponsiveException|INSTALL_FAILED_INSUFFICIENT_STORAGE|Timeout waiting for (?:the )?device to boot|emulator process .*(?:has terminated|was killed)|adb: device offline'
    - 'DeviceException: No online devices found|Unable to start Android emulator|Gradle was not able to complete device setup for'
    - '(?i:emulator did not come online)|device ''emulator-\d+'' not found|Failure calling service package: Broken pipe'
    - 'INSTRUMENTATION_ABORTED: System has crashed'
  match:
    - 'Error: Timeout waiting for emulator to boot.'
    - 'Emulator did not boot within 600 seconds'
    - 'ERROR | detected a hanging thread ''QEMU2 CPU0 thread''. No response for 19000 ms'
    - 'adb: failed to install app.apk: cmd: Can''t find service: package'
    - 'com.android.ddmlib.ShellCommandUnresponsiveException'
    - 'com.android.builder.testing.api.DeviceException: No online devices found.'
    - 'adb: failed to install app.apk: cmd: Failure calling service package: Broken pipe (32)'
    - 'Test run failed to complete. INSTRUMENTATION_ABORTED: System has crashed.'
  reject:
    - 'Failure [INSTALL_FAILED_OLDER_SDK]'
    - 'PANIC: Unknown AVD name [pixel]'

# Xcode reports these as a failure of the test run, though no test has begun.
- id: simulator-boot
  reason: The iOS simulator did not boot.
  machine: true
  any:
    - '(?i)unable to boot the simulator'
    - 'Failed to start launchd_sim'
    - '(?i)timed out (?:waiting|trying) .*(?:simulator to boot|to boot simulator)'
    - 'CoreSimulatorService connection (?:became invalid|interrupted)'
    - 'Simulator device failed to boot'
    - 'Failed to (?:prepare device .* for impending launch|boot device)|Simulator device (?:failed to launch .*(?:Busy|request timed out)|in an invalid state)|Timed out waiting for AX loaded notification'
    - 'Lost connection to testmanagerd|Failed to establish communication with the test runner'
    - 'test runner timed out while preparing to run tests|Test runner never began executing tests|\(ipc/mig\) server died'
    - '(?i)simulator (?:failed to|did not) boot'
  match:
    - 'Unable to boot the Simulator. launchd failed to respond.'
    - 'Underlying Error: Failed to start launchd_sim: could not bind to session'
    - 'Timed out waiting 120 seconds for simulator to boot, current state is 1.'
    - 'CoreSimulatorService connection became invalid. Simulator services will no longer be available.'
    - 'Simulator device failed to boot.'
    - 'Timed out waiting for AX loaded notification'
    - 'App (41) encountered an error (Failed to establish communication with the test runner.)'
    - 'The test runner timed out while preparing to run tests.'
    - 'Error: the iOS simulator failed to boot within 300 seconds'
  reject:
    - 'xcodebuild: error: Unable to find a destination matching the provided destination specifier'
    - 'Unable to boot device in current state: Booted'
