package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;

/** The body of a MAD: the 232 bytes after its header. "Local" in a field's name always means the message's sender. */
public abstract sealed class CmMessage extends View
        permits Req, Rep, Rtu, Rej, Mra, Dreq, Drep, SidrReq, SidrRep, Lap, Apr, ClassPortInfo, UnknownMessage {
    /** Bytes on the wire, for every message. */
    public static final int SIZE = 232;

    CmMessage(Layout layout, byte[] bytes, int offset) {
        super(layout, bytes, offset);
    }

    public abstract MessageType type();

    @Override
    public abstract AbstractBuilder<? extends CmMessage, ?> toBuilder();
}
