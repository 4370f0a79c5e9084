package io.rocecm.fsm;

import io.rocecm.api.internal.Checks;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.internal.MadBuffer;
import io.rocecm.codec.internal.Psn;
import org.jspecify.annotations.Nullable;

/** Takes MADs out of frames and puts them into frames, so that the state machine sees none. For one thread. */
public final class Framing {
    private static final int UD_SEND_ONLY = 0x64;

    private final Counters counters;
    private final int sourcePort;
    private int nextPsn;

    public Framing(Counters counters, int sourcePort) {
        this.counters = counters;
        this.sourcePort = sourcePort;
    }

    /** The frame starts at its IP header. */
    public Frame wrap(MadBuffer mad) {
        Frame frame = mad.toFrame(sourcePort, nextPsn);
        nextPsn = Psn.plus(nextPsn, 1);
        return frame;
    }

    /** Null, and counted as a drop, unless the frame is a sound datagram for the CM. */
    public @Nullable Received unwrap(Frame frame) {
        DropReason fault = check(frame);
        if (fault == null && frame.mad() instanceof Decoded.Ok<Mad> mad) {
            return new Received(frame.source(), frame.destination(), mad.value());
        }
        counters.dropped(fault == null ? DropReason.BAD_MAD_LENGTH : fault);
        return null;
    }

    /** Solicited, MigReq, AckReq, ECN and the PSN vary between NICs and mean nothing here, so none is looked at. */
    private static @Nullable DropReason check(Frame frame) {
        Bth bth = frame.bth();
        if (!frame.hasValidIcrc()) {
            return DropReason.BAD_ICRC;
        }
        if (!Checks.isOneHost(frame.source())) {
            return DropReason.BAD_SOURCE;
        }
        if (bth.version() != 0) {
            return DropReason.BAD_BTH_VERSION;
        }
        if (bth.destinationQp() != Bth.CM_QP) {
            return DropReason.NOT_QP1;
        }
        if (bth.opcode() != UD_SEND_ONLY) {
            return DropReason.BAD_OPCODE;
        }
        if (!MadFilter.isDefaultPartition(bth.partitionKey())) {
            return DropReason.BAD_PARTITION_KEY;
        }
        return frame.deth().orElseThrow().queueKey() == Deth.CM_QUEUE_KEY ? null : DropReason.BAD_QUEUE_KEY;
    }
}
