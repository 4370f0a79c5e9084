package io.rocecm.codec.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandler.Sharable;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.MessageToMessageDecoder;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Icrc;
import java.util.List;

/**
 * Turns each {@link ByteBuf} that holds one whole Ethernet frame into a {@link Frame} with a good ICRC, or a
 * {@link DecodeError}, and releases it.
 */
@Sharable
public final class EthernetFrameDecoder extends MessageToMessageDecoder<ByteBuf> {
    public EthernetFrameDecoder() {
        super(ByteBuf.class);
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf buffer, List<Object> out) {
        Decoded<Frame> frame =
                Frame.decodeEthernet(ByteBufUtil.getBytes(buffer)).flatMap(EthernetFrameDecoder::checkIcrc);
        out.add(frame instanceof Decoded.Failure<Frame> failure ? failure.error() : frame.orElseThrow());
    }

    private static Decoded<Frame> checkIcrc(Frame frame) {
        return frame.hasValidIcrc()
                ? new Decoded.Ok<>(frame)
                : new Decoded.Failure<>(DecodeError.at(
                        DecodeError.Reason.BAD_ICRC,
                        Icrc.VALUE,
                        frame.length() - Icrc.SIZE,
                        Integer.toUnsignedLong(frame.icrc())));
    }
}
