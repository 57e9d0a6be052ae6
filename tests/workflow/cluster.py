"""Run a command beside a one-node Slurm: `python cluster.py COMMAND...`.

Start it under `unshare --net --mount`, so that the daemons see only a private loopback and a
private /etc/slurm.
"""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

CANNOT_START = 77


def settings(folder):
    host = socket.gethostname().partition(".")[0]
    return f"""
        ClusterName=firstrate
        SlurmUser=root
        SlurmctldHost={host}(127.0.0.1)
        AuthInfo=socket={folder}/auth
        StateSaveLocation={folder}
        SlurmdSpoolDir={folder}
        SlurmctldPidFile={folder}/controller.pid
        SlurmdPidFile={folder}/node.pid
        ProctrackType=proctrack/linuxproc
        TaskPlugin=task/none
        SelectType=select/cons_tres
        SelectTypeParameters=CR_Core_Memory
        SlurmdParameters=config_overrides
        SchedulerParameters=batch_sched_delay=0,sched_interval=1
        MinJobAge=3600
        NodeName=only NodeHostname={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
        PartitionName=test Nodes=only Default=YES State=UP
    """


def node_is_idle():
    state = subprocess.run(["sinfo", "-h", "-o", "%t"], capture_output=True, text=True, check=False)
    return state.stdout.strip() == "idle"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(CANNOT_START)
        time.sleep(0.3)


def main():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "slurm.conf").write_text(settings(folder))
        (folder / "key").write_bytes(secrets.token_bytes(256))
        (folder / "key").chmod(0o400)
        os.makedirs("/etc/slurm", exist_ok=True)
        for step in (
            ["ip", "link", "set", "lo", "up"],
            # getaddrinfo offers IPv4 only to a machine with an address besides 127.0.0.1.
            ["ip", "address", "add", "127.0.0.9/8", "dev", "lo"],
            ["mount", "--bind", str(folder), "/etc/slurm"],
        ):
            if subprocess.call(step):
                return CANNOT_START

        def start(*command):
            log = stack.enter_context((folder / f"{command[0]}.log").open("w"))
            daemon = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(daemon.terminate)

        files = {"key-file": "key", "socket": "auth", "pid-file": "auth.pid", "seed-file": "seed"}
        start(
            "munged", "--foreground", "--force", *(f"--{k}={folder / v}" for k, v in files.items())
        )
        wait_for((folder / "auth").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "only")
        wait_for(node_is_idle)
        code = subprocess.call(sys.argv[1:])
        subprocess.call(["squeue", "-h", "-t", "all", "-o", "slurm job: %T %m %l"])
        return code


if __name__ == "__main__":
    sys.exit(main())
