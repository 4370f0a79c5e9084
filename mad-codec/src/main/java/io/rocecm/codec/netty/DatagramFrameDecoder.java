package io.rocecm.codec.netty;

import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandler.Sharable;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.DatagramPacket;
import io.netty.handler.codec.MessageToMessageDecoder;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.frame.Frame;
import java.util.List;

/**
 * Turns each {@link DatagramPacket} into a {@link Frame} with a good ICRC, or a {@link DecodeError}, and releases it. The
 * channel must be bound to one address and not to a wildcard, because the ICRC covers the destination.
 */
@Sharable
public final class DatagramFrameDecoder extends MessageToMessageDecoder<DatagramPacket> {
    public DatagramFrameDecoder() {
        super(DatagramPacket.class);
    }

    @Override
    protected void decode(ChannelHandlerContext context, DatagramPacket packet, List<Object> out) {
        Decoded<Frame> frame = Frame.decodeDatagram(
                packet.sender(), packet.recipient().getAddress(), ByteBufUtil.getBytes(packet.content()));
        out.add(frame instanceof Decoded.Failure<Frame> failure ? failure.error() : frame.orElseThrow());
    }
}
