package io.rocecm.capture.replay;

import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.ConnectionMessage;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.FrameTap;
import io.rocecm.transport.Transport;
import io.rocecm.transport.internal.ForwardingTransport;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** A transport that talks to one peer only, and swaps our endpoint's REQs for the captured ones. */
final class LiveWire extends ForwardingTransport {
    private final InetAddress peer;
    private final Runnable beforeClose;
    private final Map<Integer, LiveClient> byQpn = new HashMap<>();
    private final Map<Integer, LiveClient> byCommId;

    LiveWire(Transport inner, InetAddress peer, Runnable beforeClose) {
        this(inner, peer, beforeClose, new HashMap<>());
    }

    private LiveWire(Transport inner, InetAddress peer, Runnable beforeClose, Map<Integer, LiveClient> byCommId) {
        super(inner.tappedBy((direction, frame) -> record(byCommId, direction, frame)));
        this.byCommId = byCommId;
        this.peer = peer;
        this.beforeClose = beforeClose;
    }

    /** The next REQ with this QPN is that client's. */
    void expect(int qpn, LiveClient client) {
        byQpn.put(qpn, client);
    }

    @Override
    public void send(Frame frame) {
        // The endpoint would answer a stray message from any other host.
        if (!frame.ip().destination().equals(peer)) {
            return;
        }
        Mad mad = frame.mad().orElseThrow();
        if (mad.message() instanceof Req ours) {
            LiveClient client = Objects.requireNonNull(byQpn.get(ours.localQpn()));
            byCommId.put(ours.localCommId(), client);
            super.send(frame.toBuilder().mad(client.disguise(mad, ours)).build());
        } else {
            super.send(frame);
        }
    }

    private static void record(Map<Integer, LiveClient> byCommId, FrameTap.Direction direction, Frame frame) {
        CmMessage message = frame.mad().toOptional().map(Mad::message).orElse(null);
        int id = message instanceof Req req && direction == FrameTap.Direction.SENT ? req.localCommId() : 0;
        if (message instanceof ConnectionMessage ids) {
            id = direction == FrameTap.Direction.SENT ? ids.localCommId() : ids.remoteCommId();
        }
        LiveClient client = byCommId.get(id);
        if (client != null) {
            client.saw(direction, frame);
        }
    }

    @Override
    public void close() {
        try {
            beforeClose.run();
        } finally {
            super.close();
        }
    }
}
