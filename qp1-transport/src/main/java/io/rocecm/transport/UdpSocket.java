package io.rocecm.transport;

import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.unix.Errors;
import io.netty.channel.unix.IntegerUnixChannelOption;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.api.internal.Stages;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.netty.DatagramFrameDecoder;
import io.rocecm.codec.netty.DatagramFrameEncoder;
import io.rocecm.transport.route.Addresses;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** Port 4791 of one local address. Confined to the loop, where Netty's operations finish before they return. */
@SuppressWarnings("FutureReturnValueIgnored") // A listener hears of failed writes, and a failed close has no remedy.
final class UdpSocket {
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
    /** Datagrams read in one turn of the loop. Their answers then leave in one {@code sendmmsg}. */
    private static final int BATCH = 16;
    /** The default holds only 166 CM messages. The kernel cuts this to net.core.rmem_max. */
    private static final int RECEIVE_BUFFER = 4 << 20;

    /** Someone else has port 4791 on that address. */
    static final class PortTaken extends BindException {
        private static final long serialVersionUID = 1;

        PortTaken(InetAddress address) {
            super("UDP port 4791 on " + ServiceAddress.formatHost(address)
                    + " is in use by another program or by Soft-RoCE; each endpoint needs an address of its own");
        }
    }

    /** The kernel does not count that address as ours, or not yet. */
    static final class AddressNotReady extends BindException {
        private static final long serialVersionUID = 1;

        AddressNotReady(InetAddress address) {
            super(Addresses.notOurs(address));
        }
    }

    private final Link link;
    private final EpollDatagramChannel channel;
    private final Transport.Receiver receiver;
    private final ChannelFutureListener countFailure;
    private int trafficClass;
    private boolean flushPending;

    private UdpSocket(Link link, EpollDatagramChannel channel, Transport.Receiver receiver) {
        this.link = link;
        this.channel = channel;
        this.receiver = receiver;
        countFailure = write -> {
            if (!write.isSuccess()) {
                receiver.sendFailed();
            }
        };
    }

    static UdpSocket open(Link link, EventLoop loop, Transport.Receiver receiver) throws IOException {
        boolean v6 = link.address() instanceof Inet6Address;
        EpollDatagramChannel channel;
        try {
            channel = new EpollDatagramChannel(v6 ? SocketProtocolFamily.INET6 : SocketProtocolFamily.INET);
        } catch (ChannelException e) {
            throw new IOException("cannot open a UDP socket: " + Stages.describe(e), e);
        }
        channel.config().setOption(v6 ? UDP_NO_CHECK6_RX : IP_MTU_DISCOVER, v6 ? 1 : IP_PMTUDISC_DO);
        channel.config().setReceiveBufferSize(RECEIVE_BUFFER);
        channel.config()
                .setRecvByteBufAllocator(new FixedRecvByteBufAllocator(LARGEST_DATAGRAM).maxMessagesPerRead(BATCH));
        channel.pipeline().addLast(new DatagramFrameDecoder(), new DatagramFrameEncoder(), new Inbound(receiver));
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

    Link link() {
        return link;
    }

    /** Frames of one turn of the loop leave together. */
    void send(Frame frame) {
        Frame sealed = asTheKernelWillSendIt(frame);
        if (sealed.ip().trafficClass() != trafficClass) {
            channel.flush();
            trafficClass = sealed.ip().trafficClass();
            channel.config().setTrafficClass(trafficClass);
        }
        channel.write(sealed).addListener(countFailure);
        receiver.sent(sealed);
        if (!flushPending) {
            flushPending = true;
            channel.eventLoop().execute(this::flush);
        }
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

    void close() {
        channel.flush();
        channel.close();
    }

    private static final class Inbound extends ChannelInboundHandlerAdapter {
        private final Transport.Receiver receiver;

        Inbound(Transport.Receiver receiver) {
            this.receiver = receiver;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (message instanceof Frame frame) {
                receiver.received(frame);
            } else if (message instanceof DecodeError error) {
                receiver.undecodable(error);
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            Callbacks.report("a datagram could not be handled", cause);
        }
    }
}
