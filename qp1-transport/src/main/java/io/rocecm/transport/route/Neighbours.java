package io.rocecm.transport.route;

import io.rocecm.api.MacAddress;
import io.rocecm.api.Scheduler;
import io.rocecm.transport.route.HostTables.Hop;
import io.rocecm.transport.route.HostTables.Neighbour;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Finds next hops' MACs. All who wait share one reading of the table. Confined to the router's thread. */
final class Neighbours {
    /** Linux asks three times, a second apart, and usually gives up first. */
    private static final Duration PATIENCE = Duration.ofSeconds(4);

    private static final Duration SWEEP = Duration.ofMillis(5);

    private final HostTables tables;
    private final Scheduler thread;
    private final Map<Hop, Search> searches = new HashMap<>();
    private boolean sweeping;

    private final class Search {
        final CompletableFuture<Optional<MacAddress>> result = new CompletableFuture<>();
        final long started = thread.nanoTime();
        boolean solicited;
    }

    Neighbours(HostTables tables, Scheduler thread) {
        this.tables = tables;
        this.thread = thread;
    }

    /** Empty if nobody answers. */
    CompletableFuture<Optional<MacAddress>> find(Hop hop) {
        if (!sweeping) {
            sweeping = true;
            thread.execute(this::sweep);
        }
        return searches.computeIfAbsent(hop, none -> new Search()).result;
    }

    private void sweep() {
        try {
            Map<Hop, Neighbour> table = tables.neighbours();
            Neighbour unknown = new Neighbour(Neighbour.State.ASKING, MacAddress.ZERO);
            Map.copyOf(searches).forEach((hop, search) -> advance(hop, search, table.getOrDefault(hop, unknown)));
        } catch (IOException | RuntimeException e) {
            List.copyOf(searches.values()).forEach(search -> search.result.completeExceptionally(e));
        }
        searches.values().removeIf(search -> search.result.isDone());
        sweeping = !searches.isEmpty();
        if (sweeping) {
            thread.schedule(SWEEP, this::sweep);
        }
    }

    private void advance(Hop hop, Search search, Neighbour entry) {
        if (entry.state() == Neighbour.State.FRESH) {
            search.result.complete(Optional.of(entry.mac()));
        } else if (entry.state() == Neighbour.State.STALE) {
            // RoCE traffic may bypass the kernel, which then never has a reason to check the entry again.
            solicit(hop);
            search.result.complete(Optional.of(entry.mac()));
        } else if (!search.solicited) {
            search.solicited = solicit(hop);
            if (!search.solicited) {
                search.result.complete(Optional.empty());
            }
        } else if (entry.state() == Neighbour.State.FAILED || thread.nanoTime() - search.started > PATIENCE.toNanos()) {
            search.result.complete(Optional.empty());
        }
    }

    private boolean solicit(Hop hop) {
        try {
            tables.solicit(hop);
            return true;
        } catch (IOException cannotSend) {
            return false;
        }
    }
}
