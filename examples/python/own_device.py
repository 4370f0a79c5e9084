"""One connection for a device that this program drives. The daemon runs with --device none: see docs/clients.md."""

import signal
import sys

import rocecm

if len(sys.argv) != 5 or sys.argv[2] not in ("listen", "connect"):
    sys.exit("usage: own_device.py SOCKET listen|connect IP:PORT QPN")
address, terms = sys.argv[3], rocecm.Terms(qpn=int(sys.argv[4]), steps=True)
signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C just ends the program. The daemon then disconnects the peer.

with rocecm.Channel(sys.argv[1]) as cm:
    if not (mine := cm.connect(address, terms) if sys.argv[2] == "connect" else None):
        cm.listen(address)
    print("CONNECTING" if mine else "LISTENING", flush=True)
    for e in cm:
        try:
            if e.type == "request" and not mine:
                cm.accept(mine := e.connection, terms)
                cm.unlisten(address)
            elif e.type == "prepare":  # Program your queue pair here. e also has the peer's address and next hop.
                print(f"PREPARE localQpn={e.local_qpn} remoteQpn={e.remote_qpn} sendPsn={e.send_psn}", end=" ")
                print(f"receivePsn={e.receive_psn} mtu={e.mtu}", end=" ")
                print(f"maxReadsOut={e.max_reads_out} maxReadsIn={e.max_reads_in}")
                cm.prepared(e.connection)
            elif e.type == "established":  # You may send.
                print(f"ESTABLISHED peer={e.peer}", flush=True)
            elif e.type == "stop":  # Stop your queue pair here.
                print(f"STOP localQpn={e.local_qpn}")
                cm.stopped(e.connection)
            elif e.connection == mine and e.cause:
                print(f"{e.type.upper()} cause={e.cause}")
                sys.exit(e.type != "disconnected")
        except rocecm.RefusedError as refusal:  # Such as when the connection has just ended. Its events go on.
            print(refusal, file=sys.stderr)
