package io.rocecm.transport.udp;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Icrc;
import io.rocecm.codec.frame.Udp;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A socket's own few buffers for CM messages, used in rotation. Netty's pool and its leak detector cost more than the copy. */
final class SendBuffers {
    private static final int COUNT = 128;
    private static final int BYTES = Bth.SIZE + Deth.SIZE + Mad.SIZE + Icrc.SIZE;

    private final @Nullable ByteBuf[] buffers = new ByteBuf[COUNT];
    private int next;

    /** Writing it to a channel releases it. */
    ByteBuf payloadOf(Frame frame) {
        int length = frame.udp().length() - Udp.SIZE;
        ByteBuf buffer = take(length);
        frame.copyUdpPayloadTo(buffer.internalNioBuffer(0, length));
        return buffer.setIndex(0, length);
    }

    private ByteBuf take(int length) {
        ByteBuf own = buffers[next];
        if (own == null) {
            own = Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(BYTES));
            buffers[next] = own;
        }
        // We hold one reference for good. A second means that it has not left yet.
        if (length > BYTES || own.refCnt() > 1) {
            return ByteBufAllocator.DEFAULT.directBuffer(length);
        }
        next = (next + 1) % COUNT;
        return own.retain();
    }
}
