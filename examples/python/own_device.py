"""One connection for a device that this program drives, in place of swapping QPNs and PSNs over a TCP socket.

The daemon runs with --device none. docs/clients.md has the commands.
"""

import sys
from contextlib import suppress

import rocecm

if len(sys.argv) != 5 or sys.argv[2] not in ("listen", "connect"):
    sys.exit("usage: own_device.py SOCKET listen|connect IP:PORT QPN")
_, path, role, address, qpn = sys.argv
terms = rocecm.Terms(qpn=int(qpn), steps=True)

with rocecm.Channel(path) as cm:
    mine = cm.connect(address, terms) if role == "connect" else None
    if not mine:
        cm.listen(address)
    print("CONNECTING" if mine else "LISTENING", flush=True)
    for e in cm:
        if e.type == "request" and mine:
            with suppress(rocecm.RefusedError):  # An answer is refused if its connection has just ended.
                cm.reject(e.connection)
        elif e.type == "request":
            cm.accept(mine := e.connection, terms)
        elif e.type == "prepare":
            # Program your queue pair here. The event also has the peer's IP address and the next hop's MAC.
            numbers = f"localQpn={e.local_qpn} remoteQpn={e.remote_qpn} sendPsn={e.send_psn} receivePsn={e.receive_psn}"
            print(f"PREPARE {numbers} mtu={e.mtu} maxReadsOut={e.max_reads_out} maxReadsIn={e.max_reads_in}")
            with suppress(rocecm.RefusedError):
                cm.prepared(e.connection)
        elif e.type == "established":
            print(f"ESTABLISHED peer={e.peer}", flush=True)  # You may send.
        elif e.type == "stop":
            print(f"STOP localQpn={e.local_qpn}")  # Stop your queue pair here.
            with suppress(rocecm.RefusedError):
                cm.stopped(e.connection)
        elif e.connection == mine and e.cause:
            print(f"{e.type.upper()} cause={e.cause}")
            sys.exit(e.type != "disconnected")
