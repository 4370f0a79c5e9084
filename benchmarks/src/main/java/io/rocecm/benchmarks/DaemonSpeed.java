package io.rocecm.benchmarks;

import io.rocecm.api.ServiceAddress;
import io.rocecm.benchmarks.Part.Size;
import io.rocecm.benchmarks.Report.Amount;
import io.rocecm.benchmarks.Report.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Cycles through the daemon's socket, with a C client that is its own device, against those of {@code listen}. */
final class DaemonSpeed {
    private static final String BUILD = """
            cd "$0/benchmarks" && make -s -C ../clients/c BUILD="$PWD/target/librocecm" &&
            cc -O2 -I../clients/c/include own-device.c target/librocecm/librocecm.a -ljson-c -o target/own-device
            """;
    private static final Path CLIENT = Child.ROOT.resolve("benchmarks/target/own-device");

    private DaemonSpeed() {}

    static void againstListen(Report report, Size size) throws IOException, InterruptedException {
        Child.start("sh", "-c", BUILD, Child.ROOT).finish();
        Path folder = Files.createTempDirectory("rocecm-");
        Path socket = folder.resolve("socket");
        ServiceAddress direct = Loopback.pick();
        ServiceAddress served = Loopback.pick();
        Figures rates = new Figures();
        try (Child listener = Child.start(Child.ROCECM, "listen", direct, "--quiet", "--device=none");
                Child daemon = Child.start(Child.ROCECM, "serve", "--socket", socket, "--quiet", "--device=none")) {
            listener.await("listening");
            daemon.await("serving");
            // The two take turns, so that all meet the same noise.
            for (int round = 0; round < size.of(3, 1); round++) {
                rates.add("listen", bench(direct, size.of(100_000, 1000)));
                rates.add("batch", throughClient(socket, served, "batch", size.of(100_000, 1000)));
            }
            rates.add("wait", throughClient(socket, served, "wait", size.of(20_000, 1000)));
        } finally {
            Files.deleteIfExists(socket);
            Files.delete(folder);
        }
        Amount baseline = new Amount(rates.median("listen"), "a second, `listen`");
        report.ratio(
                "Cycles through `serve` and a C client with steps and `ROCECM_BATCH`",
                new Amount(rates.median("batch"), "a second"),
                baseline,
                Target.atLeast(0.5));
        report.ratio(
                "The same when each call waits for its reply",
                new Amount(rates.median("wait"), "a second"),
                baseline,
                Target.NONE);
    }

    private static double throughClient(Path socket, ServiceAddress address, String mode, int cycles)
            throws IOException, InterruptedException {
        try (Child client = Child.start(CLIENT, socket, address, mode)) {
            client.await("listening");
            return bench(address, cycles);
        }
    }

    private static double bench(ServiceAddress address, int cycles) throws IOException, InterruptedException {
        return Child.start(Child.ROCECM, "bench", address, "--json", "--connections=" + cycles)
                .finish()
                .median("perSecond");
    }
}
