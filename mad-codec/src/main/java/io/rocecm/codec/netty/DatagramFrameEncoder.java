package io.rocecm.codec.netty;

import io.netty.channel.AddressedEnvelope;
import io.netty.channel.ChannelHandler.Sharable;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.DatagramPacket;
import io.netty.handler.codec.MessageToMessageEncoder;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Udp;
import java.net.InetSocketAddress;
import java.util.List;

/**
 * Turns a {@link Frame} into a {@link DatagramPacket} for port 4791 of its destination. To give a link-local destination
 * its scope, write an {@code AddressedEnvelope<Frame, InetSocketAddress>}, whose recipient is used as it is.
 *
 * <p>The kernel writes its own IP and UDP headers. The ICRC holds only if they have the frame's addresses and source port
 * and, on IPv4, its identification and flags.
 */
@Sharable
public final class DatagramFrameEncoder extends MessageToMessageEncoder<Object> {
    public DatagramFrameEncoder() {
        super(Object.class);
    }

    @Override
    public boolean acceptOutboundMessage(Object message) {
        return message instanceof Frame
                || (message instanceof AddressedEnvelope<?, ?> envelope
                        && envelope.content() instanceof Frame
                        && envelope.recipient() instanceof InetSocketAddress);
    }

    @Override
    protected void encode(ChannelHandlerContext context, Object message, List<Object> out) {
        if (message instanceof AddressedEnvelope<?, ?> envelope) {
            out.add(packet(context, (Frame) envelope.content(), (InetSocketAddress) envelope.recipient()));
        } else {
            Frame frame = (Frame) message;
            out.add(packet(context, frame, new InetSocketAddress(frame.ip().destination(), Udp.ROCE_PORT)));
        }
    }

    private static DatagramPacket packet(ChannelHandlerContext context, Frame frame, InetSocketAddress recipient) {
        byte[] payload = frame.udpPayload();
        return new DatagramPacket(context.alloc().ioBuffer(payload.length).writeBytes(payload), recipient);
    }
}
