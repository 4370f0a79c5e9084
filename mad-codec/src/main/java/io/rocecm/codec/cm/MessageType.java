package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Layout;

/** The kinds of {@link CmMessage}. */
public enum MessageType {
    REQ(0x0010),
    MRA(0x0011),
    REJ(0x0012),
    REP(0x0013),
    RTU(0x0014),
    DREQ(0x0015),
    DREP(0x0016),
    SIDR_REQ(0x0017),
    SIDR_REP(0x0018),
    LAP(0x0019),
    APR(0x001A),
    CLASS_PORT_INFO(0x0001),
    UNKNOWN(0x0000);

    private static final MessageType[] ALL = values();

    private final int attributeId;

    MessageType(int attributeId) {
        this.attributeId = attributeId;
    }

    /** The type that a MAD header announces. Allocates nothing. */
    public static MessageType of(int managementClass, int attributeId) {
        if (managementClass == MadHeader.CM_CLASS) {
            for (MessageType type : ALL) {
                if (type.attributeId == attributeId) {
                    return type;
                }
            }
        }
        return UNKNOWN;
    }

    /** The attribute id in the MAD header; 0 for {@link #UNKNOWN}. */
    public int attributeId() {
        return attributeId;
    }

    /** The message's fields. */
    public Layout layout() {
        return switch (this) {
            case REQ -> Req.LAYOUT;
            case MRA -> Mra.LAYOUT;
            case REJ -> Rej.LAYOUT;
            case REP -> Rep.LAYOUT;
            case RTU -> Rtu.LAYOUT;
            case DREQ -> Dreq.LAYOUT;
            case DREP -> Drep.LAYOUT;
            case SIDR_REQ -> SidrReq.LAYOUT;
            case SIDR_REP -> SidrRep.LAYOUT;
            case LAP -> Lap.LAYOUT;
            case APR -> Apr.LAYOUT;
            case CLASS_PORT_INFO -> ClassPortInfo.LAYOUT;
            case UNKNOWN -> UnknownMessage.LAYOUT;
        };
    }

    /** The message's own builder, for setting fields that are chosen at run time. */
    public AbstractBuilder<? extends CmMessage, ?> builder() {
        return switch (this) {
            case REQ -> Req.builder();
            case MRA -> Mra.builder();
            case REJ -> Rej.builder();
            case REP -> Rep.builder();
            case RTU -> Rtu.builder();
            case DREQ -> Dreq.builder();
            case DREP -> Drep.builder();
            case SIDR_REQ -> SidrReq.builder();
            case SIDR_REP -> SidrRep.builder();
            case LAP -> Lap.builder();
            case APR -> Apr.builder();
            case CLASS_PORT_INFO -> ClassPortInfo.builder();
            case UNKNOWN -> UnknownMessage.builder();
        };
    }

    CmMessage view(byte[] bytes, int offset) {
        return switch (this) {
            case REQ -> new Req(bytes, offset);
            case MRA -> new Mra(bytes, offset);
            case REJ -> new Rej(bytes, offset);
            case REP -> new Rep(bytes, offset);
            case RTU -> new Rtu(bytes, offset);
            case DREQ -> new Dreq(bytes, offset);
            case DREP -> new Drep(bytes, offset);
            case SIDR_REQ -> new SidrReq(bytes, offset);
            case SIDR_REP -> new SidrRep(bytes, offset);
            case LAP -> new Lap(bytes, offset);
            case APR -> new Apr(bytes, offset);
            case CLASS_PORT_INFO -> new ClassPortInfo(bytes, offset);
            case UNKNOWN -> new UnknownMessage(bytes, offset);
        };
    }
}
