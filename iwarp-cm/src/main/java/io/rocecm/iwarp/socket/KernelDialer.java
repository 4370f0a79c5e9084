package io.rocecm.iwarp.socket;

import io.netty.channel.nio.NioIoOps;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Stages;
import java.io.IOException;
import java.math.BigInteger;
import java.net.BindException;
import java.net.ConnectException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Makes one outgoing connection, or finds out why not. Where the JDK has one exception for two errors, the time that it
 * took tells them apart, or else a second try does.
 */
final class KernelDialer {
    /** Linux gives up on a SYN after 3 s at the least, so an answer within this time came from the peer. */
    private static final Duration PROMPT = Duration.ofSeconds(2);

    private final KernelSockets sockets;
    private final ServiceAddress peer;
    private final ConnectionOptions options;
    private final Sockets.Caller caller;
    private @Nullable Watch current;
    private Scheduler.Timer timer = () -> {};
    private long dialedAt;
    private boolean secondTry;
    private boolean givenUp;

    KernelDialer(KernelSockets sockets, ServiceAddress peer, ConnectionOptions options, Sockets.Caller caller) {
        this.sockets = sockets;
        this.peer = peer;
        this.options = options;
        this.caller = caller;
    }

    void dial() {
        if (givenUp) {
            return;
        }
        try {
            // On a socket of the other family, the traffic class would not reach the wire.
            dial(SocketChannel.open(
                    peer.host() instanceof Inet4Address ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6));
        } catch (IOException noDescriptor) {
            fail(addressUnavailable(noDescriptor));
        } catch (UnsupportedOperationException noIpv6) {
            fail(SocketEndings.notConnected(EndReason.NO_ROUTE, peer, noIpv6));
        }
    }

    private void dial(SocketChannel channel) {
        Watch watch = new Watch(channel);
        current = watch;
        dialedAt = sockets.loop().nanoTime();
        try {
            channel.configureBlocking(false);
            sockets.options.applyTo(channel);
            channel.setOption(StandardSocketOptions.IP_TOS, options.trafficClass());
            if (options.from().isPresent()) {
                channel.bind(new InetSocketAddress(options.from().get(), 0));
            }
            watch.register(sockets.netty);
            watch.onReady(ready -> finish(channel, watch));
            watch.want(NioIoOps.CONNECT, true);
            if (channel.connect(new InetSocketAddress(peer.host(), peer.port().orElseThrow()))) {
                finish(channel, watch);
            }
        } catch (BindException e) {
            fail(addressUnavailable(e));
        } catch (ConnectException e) {
            fail(SocketEndings.noListener(peer));
        } catch (IOException beforeAnyPacket) {
            fail(SocketEndings.notConnected(EndReason.NO_ROUTE, peer, beforeAnyPacket));
        }
    }

    private void finish(SocketChannel channel, Watch watch) {
        try {
            if (channel.finishConnect()) {
                watch.want(NioIoOps.CONNECT, false);
                TcpSocket socket = new KernelSocket(sockets, channel, watch);
                current = null;
                timer.cancel();
                caller.connected(socket);
            }
        } catch (ConnectException e) {
            onRefusedOrTimedOut(e);
        } catch (NoRouteToHostException | BindException e) { // The second stands for a router's "prohibited" on IPv6.
            fail(SocketEndings.notConnected(EndReason.NO_ROUTE, peer, e));
        } catch (IOException e) {
            onResetOrNoNetwork(e);
        }
    }

    /** A refusal can be late too, if SYNs were lost or our loop was busy. A peer that refuses will do so again. */
    private void onRefusedOrTimedOut(ConnectException cause) {
        if (secondTry || sockets.loop().nanoTime() - dialedAt < PROMPT.toNanos()) {
            fail(SocketEndings.noListener(peer));
        } else {
            tryAgain(SocketEndings.notConnected(EndReason.UNREACHABLE, peer, cause));
        }
    }

    /**
     * A listener can accept and reset before we have seen the connection come up, but seldom twice from behind a router.
     * And only a router reports an unreachable network.
     */
    private void onResetOrNoNetwork(IOException cause) {
        Ending noRoute = SocketEndings.notConnected(EndReason.NO_ROUTE, peer, cause);
        if (isOnLink()) {
            fail(SocketEndings.resetAtOnce(peer, cause));
        } else if (secondTry) {
            fail(noRoute);
        } else {
            tryAgain(noRoute);
        }
    }

    private void tryAgain(Ending ifUnanswered) {
        hangUp();
        secondTry = true;
        timer = sockets.loop().schedule(PROMPT, () -> fail(ifUnanswered));
        dial();
    }

    private boolean isOnLink() {
        try {
            return NetworkInterface.networkInterfaces()
                    .flatMap(link -> link.getInterfaceAddresses().stream())
                    .anyMatch(this::sharesItsNetwork);
        } catch (SocketException noInterfaces) {
            return false;
        }
    }

    private boolean sharesItsNetwork(InterfaceAddress link) {
        byte[] ours = link.getAddress().getAddress();
        byte[] theirs = peer.host().getAddress();
        int differing = new BigInteger(1, ours).xor(new BigInteger(1, theirs)).bitLength();
        return ours.length == theirs.length && differing <= ours.length * Byte.SIZE - link.getNetworkPrefixLength();
    }

    private Ending addressUnavailable(IOException cause) {
        return SocketEndings.addressUnavailable(options.from(), peer, Stages.describe(cause));
    }

    private void fail(Ending why) {
        giveUp();
        caller.failed(why);
    }

    void giveUp() {
        givenUp = true;
        timer.cancel();
        hangUp();
    }

    private void hangUp() {
        if (current != null) {
            current.close();
            current = null;
        }
    }
}
