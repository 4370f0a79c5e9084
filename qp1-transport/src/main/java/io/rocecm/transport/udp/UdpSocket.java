package io.rocecm.transport.udp;

import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.unix.Errors;
import io.netty.channel.unix.IntegerUnixChannelOption;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.api.internal.Stages;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Udp;
import io.rocecm.transport.Link;
import io.rocecm.transport.Transport;
import io.rocecm.transport.route.Addresses;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Port 4791 of one local address. Confined to the loop, where Netty's operations finish before they return. */
@SuppressWarnings("FutureReturnValueIgnored") // The pipeline hears of failed writes, and a failed close has no remedy.
public final class UdpSocket {
    // With IP_PMTUDISC_DO an unconnected socket sends identification 0 and DF, the one case in which the ICRC, which
    // covers both, can be known beforehand.
    private static final ChannelOption<Integer> IP_MTU_DISCOVER =
            new IntegerUnixChannelOption("IP_MTU_DISCOVER", 0, 10);
    private static final int IP_PMTUDISC_DO = 2;
    // RoCE devices send a zero UDP checksum, which Linux otherwise discards on IPv6.
    private static final ChannelOption<Integer> UDP_NO_CHECK6_RX =
            new IntegerUnixChannelOption("UDP_NO_CHECK6_RX", 17, 102);

    private static final int EADDRINUSE = -98;
    private static final int EADDRNOTAVAIL = -99;
    /** Room for a data packet at the largest MTU. */
    private static final int LARGEST_DATAGRAM = 4096 + 128;
    /** Datagrams read by one {@code recvmmsg}. Their answers then leave in one {@code sendmmsg}. */
    private static final int BATCH = 16;
    /** The default holds only 166 CM messages. The kernel cuts this to net.core.rmem_max. */
    private static final int RECEIVE_BUFFER = 4 << 20;
    /**
     * What waits for a dead host's MAC address is charged to the socket, and two such hosts would fill the default. The kernel
     * cuts this to net.core.wmem_max.
     */
    private static final int SEND_BUFFER = 4 << 20;

    /** Someone else has port 4791 on that address. */
    public static final class PortTaken extends BindException {
        private static final long serialVersionUID = 1;

        PortTaken(InetAddress address) {
            super("UDP port 4791 on " + ServiceAddress.formatHost(address)
                    + " is in use by another program or by Soft-RoCE; each endpoint needs an address of its own");
        }
    }

    /** The kernel does not count that address as ours, or not yet. */
    public static final class AddressNotReady extends BindException {
        private static final long serialVersionUID = 1;

        AddressNotReady(InetAddress address) {
            super(Addresses.notOurs(address));
        }
    }

    private final Link link;
    private final EpollDatagramChannel channel;
    private final Transport.Receiver receiver;
    private final SendBuffers buffers = new SendBuffers();
    private final Runnable flushing = this::flush;
    private @Nullable InetSocketAddress lastPeer;
    private int trafficClass;
    private boolean flushPending;

    private UdpSocket(Link link, EpollDatagramChannel channel, Transport.Receiver receiver) {
        this.link = link;
        this.channel = channel;
        this.receiver = receiver;
    }

    public static UdpSocket open(Link link, EventLoop loop, Transport.Receiver receiver) throws IOException {
        boolean v6 = link.address() instanceof Inet6Address;
        EpollDatagramChannel channel;
        try {
            channel = new EpollDatagramChannel(v6 ? SocketProtocolFamily.INET6 : SocketProtocolFamily.INET);
        } catch (ChannelException e) {
            throw new IOException("cannot open a UDP socket: " + Stages.describe(e), e);
        }
        channel.config().setOption(v6 ? UDP_NO_CHECK6_RX : IP_MTU_DISCOVER, v6 ? 1 : IP_PMTUDISC_DO);
        channel.config().setReceiveBufferSize(RECEIVE_BUFFER);
        channel.config().setSendBufferSize(SEND_BUFFER);
        channel.config().setMaxDatagramPayloadSize(LARGEST_DATAGRAM);
        channel.config().setRecvByteBufAllocator(new ReceiveBuffer(BATCH * LARGEST_DATAGRAM));
        channel.pipeline().addLast(new Inbound(link.address(), receiver));
        loop.register(channel);
        ChannelFuture binding = channel.bind(new InetSocketAddress(link.address(), Udp.ROCE_PORT));
        if (!binding.isSuccess()) {
            channel.close();
            throw explain(link.address(), binding.cause());
        }
        return new UdpSocket(link, channel, receiver);
    }

    private static IOException explain(InetAddress address, Throwable cause) {
        int errno = cause instanceof Errors.NativeIoException e ? e.expectedErr() : 0;
        return switch (errno) {
            case EADDRINUSE -> new PortTaken(address);
            case EADDRNOTAVAIL -> new AddressNotReady(address);
            default ->
                new IOException(
                        "cannot bind " + ServiceAddress.formatHost(address) + ": " + Stages.describe(cause), cause);
        };
    }

    public Link link() {
        return link;
    }

    /** Frames of one turn of the loop leave together. */
    public void send(Frame frame) {
        Frame sealed = asTheKernelWillSendIt(frame);
        if (sealed.ip().trafficClass() != trafficClass) {
            channel.flush();
            trafficClass = sealed.ip().trafficClass();
            channel.config().setTrafficClass(trafficClass);
        }
        channel.write(new DatagramPacket(buffers.payloadOf(sealed), recipientOf(sealed)), channel.voidPromise());
        receiver.sent(sealed);
        if (!flushPending) {
            flushPending = true;
            channel.eventLoop().execute(flushing);
        }
    }

    private InetSocketAddress recipientOf(Frame frame) {
        InetAddress peer = frame.destination();
        if (lastPeer == null || !lastPeer.getAddress().equals(peer)) {
            lastPeer = new InetSocketAddress(peer, Udp.ROCE_PORT);
        }
        return lastPeer;
    }

    private void flush() {
        flushPending = false;
        channel.flush();
    }

    /** The ICRC covers the source port and the identification. One that is wrong on purpose stays as wrong. */
    private static Frame asTheKernelWillSendIt(Frame frame) {
        boolean numbered = frame.ip() instanceof Ipv4 v4 && v4.identification() != 0;
        if (frame.udp().sourcePort() == Udp.ROCE_PORT && !numbered) {
            return frame;
        }
        FrameBuilder builder = frame.toBuilder().sourcePort(Udp.ROCE_PORT).identification(0);
        Frame sealed = builder.build();
        int error = frame.icrc() ^ frame.expectedIcrc();
        return error == 0 ? sealed : builder.icrc(sealed.icrc() ^ error).build();
    }

    public void close() {
        channel.flush();
        channel.close();
    }

    private static final class Inbound extends ChannelInboundHandlerAdapter {
        private final InetAddress local;
        private final Transport.Receiver receiver;

        Inbound(InetAddress local, Transport.Receiver receiver) {
            this.local = local;
            this.receiver = receiver;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            DatagramPacket packet = (DatagramPacket) message;
            Decoded<Frame> frame = Frame.decodeDatagram(
                    packet.sender(), local, packet.content().nioBuffer());
            packet.release();
            if (frame instanceof Decoded.Failure<Frame> failure) {
                receiver.undecodable(failure.error());
            } else {
                receiver.received(frame.orElseThrow());
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            // The socket is not connected, so no error of the network comes back through a read.
            if (cause instanceof IOException) {
                receiver.sendFailed();
            } else {
                Callbacks.report("a datagram could not be handled", cause);
            }
        }
    }
}
