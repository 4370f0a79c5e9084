package io.rocecm.codec.netty;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler.Sharable;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.MessageToByteEncoder;
import io.rocecm.codec.frame.Frame;

/**
 * Turns a {@link Frame} into one {@link ByteBuf}, without an FCS. Writing a frame that has no Ethernet header fails.
 */
@Sharable
public final class EthernetFrameEncoder extends MessageToByteEncoder<Frame> {
    public EthernetFrameEncoder() {
        super(Frame.class);
    }

    @Override
    protected void encode(ChannelHandlerContext context, Frame frame, ByteBuf out) {
        if (frame.ethernet().isEmpty()) {
            throw new IllegalArgumentException("the frame has no Ethernet header");
        }
        out.writeBytes(frame.toBytes());
    }
}
