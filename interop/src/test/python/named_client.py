"""Takes own_device.py's arguments, and outlives the daemon. A line on standard input lets it take each further step."""

import json
import sys

import rocecm

_, path, role, address, qpn = sys.argv
terms = rocecm.Terms(qpn=int(qpn), steps=True)


def show(e: rocecm.Event) -> None:
    numbers = {"localQpn": e.local_qpn, "remoteQpn": e.remote_qpn, "sendPsn": e.send_psn, "receivePsn": e.receive_psn}
    limits = {"mtu": e.mtu, "maxReadsOut": e.max_reads_out, "maxReadsIn": e.max_reads_in}
    print(json.dumps({"event": e.type} | numbers | limits), flush=True)


def follow(cm: rocecm.Channel) -> None:
    for event in cm:
        show(event)
        if event.type == "request":
            cm.accept(event.connection, terms)
        elif event.type == "prepare":
            cm.prepared(event.connection)
        elif event.type == "adopted":
            input()
            cm.disconnect(event.connection)
        elif event.type == "stop":
            cm.stopped(event.connection)
        elif event.cause:
            return


try:
    with rocecm.Channel(path) as cm:
        assert cm.name("survivor") == 0
        if role == "connect":
            cm.connect(address, terms)
        else:
            cm.listen(address)
            print("LISTENING", flush=True)
        follow(cm)
except ConnectionError:
    print('{"event":"gone"}', flush=True)
input()
with rocecm.Channel(path) as cm:
    assert cm.name("survivor") == 1
    follow(cm)
