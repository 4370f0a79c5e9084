package io.rocecm.fsm;

import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.Frame;
import java.net.InetAddress;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The checks that every frame must pass to count as a CM message. */
final class FrameFilter {
    private static final int UD_SEND_ONLY = 0x64;
    private static final int PARTITION_MASK = 0x7FFF;
    private static final byte[] BROADCAST = {-1, -1, -1, -1};

    private FrameFilter() {}

    /** Solicited, MigReq, AckReq, ECN and the PSN vary between NICs and mean nothing here, so none is looked at. */
    static @Nullable DropReason check(Frame frame) {
        Bth bth = frame.bth();
        if (!frame.hasValidIcrc()) {
            return DropReason.BAD_ICRC;
        }
        if (!isUnicast(frame.ip().source())) {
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
        if (!isDefaultPartition(bth.partitionKey())) {
            return DropReason.BAD_PARTITION_KEY;
        }
        return frame.deth().orElseThrow().queueKey() == Deth.CM_QUEUE_KEY ? null : DropReason.BAD_QUEUE_KEY;
    }

    /** A REQ passes with any class version, since it is owed a REJ that names ours. */
    static @Nullable DropReason check(Mad mad) {
        MadHeader header = mad.header();
        MessageType type = mad.message().type();
        if (header.baseVersion() != 1) {
            return DropReason.BAD_BASE_VERSION;
        }
        if (header.managementClass() != MadHeader.CM_CLASS) {
            return DropReason.BAD_CLASS;
        }
        if (header.classVersion() != MadHeader.CM_CLASS_VERSION && type != MessageType.REQ) {
            return DropReason.BAD_CLASS_VERSION;
        }
        return switch (type) {
            case UNKNOWN -> DropReason.UNKNOWN_ATTRIBUTE;
            case CLASS_PORT_INFO ->
                switch (header.method()) {
                    case MadHeader.METHOD_GET, MadHeader.METHOD_SET -> null;
                    case MadHeader.METHOD_GET_RESPONSE -> DropReason.UNSOLICITED;
                    default -> DropReason.BAD_METHOD;
                };
            default -> header.method() == MadHeader.METHOD_SEND ? null : DropReason.BAD_METHOD;
        };
    }

    /** The top bit only tells full members from limited ones. */
    static boolean isDefaultPartition(int partitionKey) {
        return (partitionKey & PARTITION_MASK) == PARTITION_MASK;
    }

    private static boolean isUnicast(InetAddress address) {
        return !address.isAnyLocalAddress()
                && !address.isMulticastAddress()
                && !Arrays.equals(address.getAddress(), BROADCAST);
    }
}
