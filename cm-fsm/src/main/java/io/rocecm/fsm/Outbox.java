package io.rocecm.fsm;

import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import java.net.Inet6Address;

/** Wraps messages in frames, hands them to the host, and counts them. */
final class Outbox {
    private static final int PSN_MASK = 0xFF_FFFF;

    private final Host host;
    private final Counters counters;
    private final int sourcePort;
    private int nextPsn;

    Outbox(Host host, Counters counters, int sourcePort) {
        this.host = host;
        this.counters = counters;
        this.sourcePort = sourcePort;
    }

    void send(CmId id, Mad mad) {
        FrameBuilder frame =
                Frame.builder().addresses(id.local.host(), id.peer.host()).trafficClass(id.trafficClass);
        send(id.peer.host() instanceof Inet6Address ? frame.flowLabel(id.flowLabel) : frame, mad);
    }

    /** Answers a message that belongs to no connection of ours. */
    void reply(Received to, CmMessage answer) {
        reply(to, Mad.of(to.transactionId(), answer));
    }

    void reply(Received to, Mad answer) {
        send(Frame.builder().addresses(to.destination(), to.source()), answer);
    }

    private void send(FrameBuilder frame, Mad mad) {
        Bth bth = Bth.builder().psn(nextPsn).build();
        nextPsn = (nextPsn + 1) & PSN_MASK;
        counters.count(Counters.Event.SENT, mad.message().type());
        host.send(frame.sourcePort(sourcePort).bth(bth).mad(mad).build());
    }
}
