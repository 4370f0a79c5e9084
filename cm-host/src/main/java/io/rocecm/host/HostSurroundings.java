package io.rocecm.host;

import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.RegisterWrite;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * What an endpoint gets from the program around it, real or simulated.
 *
 * @param network opens the wire, whose loop is then the protocol's clock
 * @param clock dates the frames of a recording
 * @param callbacks runs the application's callbacks
 * @param registerTrace if not null, is shown each write to an ERNIC, and must not block
 */
public record HostSurroundings(
        Network network,
        InstantSource clock,
        Executor callbacks,
        Operator operator,
        @Nullable Consumer<RegisterWrite> registerTrace) {
    /** Where RoCE's wire comes from. The host's own is {@link TransportChoice#open}. */
    @FunctionalInterface
    public interface Network {
        Transport open(TransportChoice wire, RouteSettings route) throws IOException;

        /** The registers of {@link DeviceChoice.Builtin#SIM}, once the wire is open. */
        default RegisterWindow registers(int size) throws IOException {
            throw new IOException("only a bench has simulated registers");
        }

        /** The source of ids and PSNs, if the run is to be repeatable. */
        default Optional<RandomGenerator> random() {
            return Optional.empty();
        }
    }
}
