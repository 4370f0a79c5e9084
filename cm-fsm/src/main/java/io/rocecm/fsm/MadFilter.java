package io.rocecm.fsm;

import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import org.jspecify.annotations.Nullable;

/** The checks that every MAD must pass to count as a CM message. */
final class MadFilter {
    private static final int PARTITION_MASK = 0x7FFF;

    private MadFilter() {}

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
                    case MadHeader.METHOD_GET, MadHeader.METHOD_SET, MadHeader.METHOD_GET_RESPONSE -> null;
                    default -> DropReason.BAD_METHOD;
                };
            default -> header.method() == MadHeader.METHOD_SEND ? null : DropReason.BAD_METHOD;
        };
    }

    /** The top bit only tells full members from limited ones. */
    static boolean isDefaultPartition(int partitionKey) {
        return (partitionKey & PARTITION_MASK) == PARTITION_MASK;
    }
}
