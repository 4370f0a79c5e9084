package io.rocecm.transport;

import io.rocecm.api.Route;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Udp;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Moves RoCEv2 frames for one endpoint, or for one device model's Ethernet port. Whoever it is given to owns it. Apart
 * from {@link #loop}, {@link #sourcePort}, {@link #tappedBy} and {@link #close}, it is called only on its loop.
 */
public interface Transport extends AutoCloseable {
    Loop loop();

    /** Called once, before anything is bound or sent. */
    void start(Receiver receiver);

    /**
     * Starts to receive on a local address, or on all that a wildcard stands for. Binding again is harmless. A
     * transport that follows the host may return no link for a wildcard, and report them as they appear.
     *
     * @throws IOException with one line for people, if the address is not ours or is taken
     */
    List<Link> bind(InetAddress local) throws IOException;

    /** As {@link Router#route}. */
    CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer);

    /**
     * Sends a frame from a bound address. One that starts at its IP header gets whatever link header the transport
     * needs. It never throws, and never delivers a frame before it returns.
     */
    void send(Frame frame);

    /** As {@link Router#vlanPriority}, for a bound address. */
    default int vlanPriority(InetAddress local, int trafficClass) {
        return 0;
    }

    /** The UDP source port that frames should be built with. */
    default int sourcePort() {
        return Udp.FIRST_SOURCE_PORT;
    }

    /** Why frames are not leaving this host, in one line, if that is known. A peer's silence is then not held against it. */
    default Optional<String> blockage() {
        return Optional.empty();
    }

    /** This transport, with every frame that passes through it also shown to the tap. */
    default Transport tappedBy(FrameTap tap) {
        return new TappedTransport(this, tap);
    }

    /** Sends what is queued, lets go of the addresses, and closes the loop if the transport started it. */
    @Override
    void close();

    /** Hears from a transport, on its loop. */
    @FunctionalInterface
    interface Receiver {
        /** A frame for a bound address. Its ICRC may be wrong. */
        void received(Frame frame);

        /** A frame has gone out, in the form in which it did. */
        default void sent(Frame frame) {}

        /** An address that a bound wildcard stands for has appeared, or the link of a bound address has changed. */
        default void linkChanged(Link link) {}

        /** Something arrived that could not be made into a frame. */
        default void undecodable(DecodeError error) {}

        /** A frame was lost before it left this host. */
        default void sendFailed() {}
    }
}
