# The hardware failed under the job.
- id: disk-full
  reason: The runner's disk was full.
  machine: true
  any:
    - '(?i)no space left on device'
    - '(?i)not enough space on the disk'
    - '(?i)disk quota exceeded'
    - '(?:code|errno:?|Error:) ''?ENOSPC''?(?:$|,|: write)'
    - 'You don''t have enough free space in /'
    - 'needs \d+[KMG]B (?:more space )?on the \S+ filesystem'
    - 'database or disk is full'
    - 'since the disk space monitor action is'
    - 'write error\. Out of diskspace'
    - 'You are running out of disk space\. The runner will stop'
    - 'the volume .* is out of space'
    - '[Ii]nsufficient disk space|[Nn]ot enough (?:free )?disk space|Partition \S+ too full|Not enough space to create userdata partition|Thin Pool has \d+ free|ERROR_DISK_FULL'
    - ': [Dd]isk (?:is )?full\b|\(os error 28\)'
  match:
    - 'cp: error writing ''out/image.raw'': No space left on device'
    - 'LINK : fatal error LNK1180: There is not enough space on the disk.'
    - 'OSError: [Errno 122] Disk quota exceeded'
    - 'npm error code ENOSPC'
    - 'ERROR: Immediately halt since the disk space monitor action is "HALT"!'
    - 'E: You don''t have enough free space in /var/cache/apt/archives/.'
    - 'installing package glibc-2.34 needs 12MB more space on the / filesystem'
    - 'sqlite3.OperationalError: database or disk is full'
    - 'fatal: sha1 file ''.git/index.lock'' write error. Out of diskspace'
    - 'You are running out of disk space. The runner will stop working when the machine runs out of disk space. Free space left: 0 MB'
    - 'error: You can’t save the file “App.o” because the volume “Data” is out of space.'
    - 'main.obj : fatal error LNK1180: insufficient disk space to complete link'
    - 'IOException: Disk full. Path /build/app.pak'
  reject:
    - 'Error: ENOSPC: System limit for number of file watchers reached, watch ''/app/src'''
    - 'if (errno == ENOSPC) {'

- id: disk-failure
  reason: The runner's disk failed.
  machine: true
  any:
    - 'I/O error,? (?:on )?dev \w+, (?:sector|logical block) \d+'
    - 'Remounting filesystem read-only'
    - 'EXT4-fs error \(device'
    - 'XFS \(\S+\): .*(?:metadata I/O error|Shutting down filesystem)'
    - ': Structure needs cleaning'
    - 'The request could not be performed because of an I/O device error'
    - '(?i:read-only file system).*/(?:_work|runner/work)/|EIO: i/o error, (?:read|write|open|mkdir|close)|\[Errno 5\] Input/output error: '''
  match:
    - 'blk_update_request: I/O error, dev sdb, sector 2048 op 0x0:(READ)'
    - 'EXT4-fs (sdb1): Remounting filesystem read-only'
    - 'EXT4-fs error (device sdb1): ext4_find_entry:1455: reading directory lblock 0'
    - 'XFS (dm-0): Log I/O Error Detected. Shutting down filesystem'
    - 'rm: cannot remove ''build/obj'': Structure needs cleaning'
    - 'System.IO.IOException: The request could not be performed because of an I/O device error.'
    - 'EROFS: read-only file system, mkdir ''/srv/runner/_work/app'''
  reject:
    - 'mkdir: cannot create directory ''/etc/app'': Read-only file system'
    - 'I/O error while reading settings.json'

- id: stale-mount
  reason: A file system went away under the job.
  any:
    - '(?i): stale (?:NFS )?file handle|\] Stale file handle'
    - '(?:cannot|failed to) \w+ .*: Transport endpoint is not connected'
    - 'nfs: server \S+ not responding'
    - '(?i)(?:cannot|unable to|could not|failed to|error) (?:read|writ|open|stat|creat|access|clos|sync)\w*\b.*: input/output error'
    - '(?:Read|Write) error.*: Input/output error'
  match:
    - 'cat: /mnt/cache/index: Stale file handle'
    - 'ls: cannot access ''/mnt/data'': Transport endpoint is not connected'
    - 'nfs: server files01 not responding, timed out'
    - 'fatal: unable to read .git/objects/pack/a.pack: Input/output error'
    - 'tar: a.bin: Read error at byte 0: Input/output error'
  reject: ['shutdown: Transport endpoint is not connected']

- id: gpu-lost
  reason: The runner lost its GPU.
  machine: true
  any:
    - 'GPU has fallen off the bus|GPU is lost'
    - 'Unable to determine the device handle for GPU'
    - 'Failed to initialize NVML: (?:Unknown Error|Driver/library version mismatch)'
    - 'NVIDIA-SMI has failed because it couldn''t communicate with the NVIDIA driver'
    - 'uncorrectable (?:ECC|NVLink) error (?:encountered|detected)|cudaErrorECCUncorrectable|CUDA_ERROR_ECC_UNCORRECTABLE'
    - 'NVRM: Xid \(\S+\): (?:48|62|64|74|79|95|119|120),'
    - 'nvidia-container-cli: (?:initialization|detection) error: (?:nvml|driver) (?:rpc )?error'
    - 'CUDA-capable device(?:s are|\(s\) is/are) busy or unavailable'
    - 'amdgpu.*(?:GPU reset\(\d+\) failed|GPU Recovery Failed|device lost from bus)'
    - '(?:CUDA error|cudaGetDeviceCount\S*).*(?:Error 802|system not yet initialized|ECC error)|GPU requires reset|amdgpu.*ring \S+ timeout'
    - '^No devices were found$|CUDA unknown error - this may be due|nvidia-container-cli: device error: GPU-|Unable to open /dev/kfd read-write: (?:Resource temporarily|Bad address|Cannot allocate|Invalid argument)|CUDA driver initialization failed'
    - 'over nvlink or a hardware error|NVRM: Xid \(\S+\): 94,|Failed to initialize NVML: Driver Not Loaded'
  match:
    - 'NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus.'
    - 'Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error'
    - 'Failed to initialize NVML: Unknown Error'
    - 'NVIDIA-SMI has failed because it couldn''t communicate with the NVIDIA driver.'
    - 'RuntimeError: CUDA error: uncorrectable ECC error encountered'
    - 'NVRM: Xid (PCI:0000:3b:00): 119, pid=911, Timeout waiting for RPC from GSP'
    - 'nvidia-container-cli: initialization error: driver rpc error: timed out: unknown'
    - 'RuntimeError: CUDA error: CUDA-capable device(s) is/are busy or unavailable'
    - 'amdgpu 0000:0c:00.0: amdgpu: GPU reset(2) failed'
    - 'GPU 3: GPU requires reset'
    - 'No devices were found'
    - 'Failed to initialize NVML: Driver Not Loaded'
  reject:
    - 'Unable to open /dev/kfd read-write: Permission denied'
    - 'RuntimeError: Found no NVIDIA driver on your system.'
    - 'RuntimeError: CUDA error: an illegal memory access was encountered'
    - 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB'
    - 'NVRM: Xid (PCI:0000:3b:00): 31, pid=911, MMU Fault'
    - 'Memory access fault by GPU node-2 on address 0x7f00'
