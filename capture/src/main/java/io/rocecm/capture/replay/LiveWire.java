package io.rocecm.capture.replay;

import io.rocecm.api.Route;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.ConnectionMessage;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.FrameTap;
import io.rocecm.transport.Link;
import io.rocecm.transport.Loop;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A transport that talks to one peer only, and swaps our endpoint's REQs for the captured ones. */
final class LiveWire implements Transport {
    private final Transport inner;
    private final InetAddress peer;
    private final Runnable beforeClose;
    private final Map<Integer, LiveClient> byQpn = new HashMap<>();
    private final Map<Integer, LiveClient> byCommId = new HashMap<>();

    LiveWire(Transport inner, InetAddress peer, Runnable beforeClose) {
        this.inner = inner.tappedBy(this::record);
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
            inner.send(frame.toBuilder().mad(client.disguise(mad, ours)).build());
        } else {
            inner.send(frame);
        }
    }

    private void record(FrameTap.Direction direction, Frame frame) {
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
    public Loop loop() {
        return inner.loop();
    }

    @Override
    public void start(Receiver receiver) {
        inner.start(receiver);
    }

    @Override
    public List<Link> bind(InetAddress local) throws IOException {
        return inner.bind(local);
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress to) {
        return inner.route(from, to);
    }

    @Override
    public int sourcePort() {
        return inner.sourcePort();
    }

    @Override
    public void close() {
        try {
            beforeClose.run();
        } finally {
            inner.close();
        }
    }
}
