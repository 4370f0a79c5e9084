package io.rocecm.tools.daemon;

import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.output.DaemonLog;
import io.rocecm.tools.output.JsonLine;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm status}. */
@Command(name = "status", description = "Show what a daemon holds, and what has failed lately.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class StatusCommand implements Callable<Integer> {
    @ParentCommand
    private CommandContext rocecm;

    @Mixin
    private SocketOption daemon;

    @Option(names = "--json", description = "Print the daemon's reply as one line of JSON.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        Map<String, Object> status = daemon.ask("status", fields -> {});
        SocketOption.requireOk(status);
        if (json) {
            JsonLine line = new JsonLine();
            status.keySet().removeAll(List.of("id", "ok"));
            status.forEach(line::with);
            rocecm.console.line(line);
        } else {
            show(status);
        }
        return Exit.DONE;
    }

    private void show(Map<?, ?> status) {
        print("Queue pairs: " + status.get("freeQueuePairs") + " of " + status.get("queuePairs") + " free");
        if (status.containsKey("freeDmaBytes")) {
            print("DMA memory: " + status.get("freeDmaBytes") + " bytes free");
        }
        section(status, "listeners", "Listeners", one -> print("  " + one.get("address") + client(one)));
        section(status, "connections", "Connections", one -> print("  " + subject(one) + part(one, ", MTU ", "mtu")));
        if (status.get("counters") instanceof Map<?, ?> counters && !counters.isEmpty()) {
            print("Counters:");
            counters.forEach((name, count) -> print("  " + name + " " + count));
        }
        section(status, "failures", "Latest failures", this::showFailure);
    }

    private void showFailure(Map<?, ?> failure) {
        Instant time =
                Instant.ofEpochMilli(decimal(failure, "time").movePointRight(3).longValue());
        print("  " + DaemonLog.time(time) + " " + subject(failure) + ": " + failure.get("text"));
        for (Map<?, ?> step : objects(failure, "history")) {
            print("    %.6f s  %s -> %s".formatted(decimal(step, "seconds"), step.get("event"), step.get("state")));
        }
    }

    private void section(Map<?, ?> status, String name, String title, Consumer<Map<?, ?>> show) {
        List<Map<?, ?>> items = objects(status, name);
        print(title + ": " + items.size());
        items.forEach(show);
    }

    private static String subject(Map<?, ?> one) {
        return (part(one, "#", "connection") + " peer " + one.get("peer")).strip()
                + part(one, ", QPN ", "localQpn")
                + part(one, ", its QPN ", "remoteQpn")
                + client(one);
    }

    private static String client(Map<?, ?> one) {
        return part(one, ", client ", "client");
    }

    private static String part(Map<?, ?> object, String label, String name) {
        return object.containsKey(name) ? label + object.get(name) : "";
    }

    private static BigDecimal decimal(Map<?, ?> object, String name) {
        return new BigDecimal(String.valueOf(object.get(name)));
    }

    private static List<Map<?, ?>> objects(Map<?, ?> object, String name) {
        return ((List<?>) Objects.requireNonNull(object.get(name)))
                .stream().<Map<?, ?>>map(Map.class::cast).toList();
    }

    private void print(String line) {
        rocecm.console.line(line);
    }
}
