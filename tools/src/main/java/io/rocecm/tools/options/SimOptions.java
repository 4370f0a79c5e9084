package io.rocecm.tools.options;

import static io.rocecm.tools.cli.Usage.refuseIf;

import io.rocecm.api.ServiceAddress;
import io.rocecm.host.BenchSimulation;
import io.rocecm.host.TransportChoice;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a command needs to run {@code --via sim:PATH}. */
public final class SimOptions {
    /** After a signal the bench gets this much real time to carry the disconnections. It may be in an endless wait. */
    private static final long GRACE_MILLIS = 1000;

    @Option(names = "--seed", paramLabel = "N", description = "Make a simulation, or generated tests, repeatable.")
    private @Nullable Long seed;

    private boolean seedHasOtherUse;

    /** The seed, for a command that has a use for it on a real wire too. */
    public Optional<Long> takeSeed() {
        seedHasOtherUse = true;
        return Optional.ofNullable(seed);
    }

    /**
     * Empty unless the wire is a bench, which then hears the command's exit status.
     *
     * @param own our address, if the command has it from elsewhere than {@code --address}
     */
    @SuppressWarnings("FutureReturnValueIgnored") // Abandoning cannot fail.
    public Optional<BenchSimulation> start(
            TransportChoice wire, RouteOptions route, @Nullable InetAddress own, CommandContext context)
            throws IOException {
        if (wire.kind() != TransportChoice.Kind.SIM) {
            refuseIf(
                    seed != null && !seedHasOtherUse,
                    "--seed needs --via sim:PATH; a real peer may remember the ids of an earlier run");
            return Optional.empty();
        }
        settleAddress(route, own);
        CompletableFuture<Boolean> stop = context.interrupt.watch();
        BenchSimulation simulation = new BenchSimulation(context, stop, seed);
        stop.thenRunAsync(simulation::abandon, CompletableFuture.delayedExecutor(GRACE_MILLIS, TimeUnit.MILLISECONDS));
        context.atExit(status -> {
            int last = simulation.isBroken() ? Exit.UNUSABLE : status;
            simulation.end(last);
            return last;
        });
        return Optional.of(simulation);
    }

    private static void settleAddress(RouteOptions route, @Nullable InetAddress own) {
        refuseIf(route.networkInterface != null, "--interface cannot go with sim:PATH, which uses none of this host's");
        if (own != null && !own.isAnyLocalAddress()) {
            if (route.addresses.isEmpty()) {
                route.addresses.add(own);
            }
            refuseIf(
                    !route.addresses.contains(own),
                    ServiceAddress.formatHost(own) + " is to be our address, but --address gives another");
        }
        refuseIf(route.addresses.isEmpty(), "sim:PATH needs our own address on the bench's wire; give --address");
    }
}
