package io.rocecm.benchmarks;

import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.SimulatedLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * One listening endpoint that holds many established connections: the heap for each, and the time for a message while
 * connections picked at random are replaced. The peer is three arrays, and its work is not timed. Arguments: the
 * connections, the replacements in a round, and the rounds, of which the first is the warm-up.
 */
final class ManyConnections {
    private static final ServiceAddress SERVER = ServiceAddress.parse("192.0.2.2:7471");
    private static final int BATCH = 32;
    /** 32,000 replacements in a simulated second, which decides how many connections sit in TIMEWAIT. */
    private static final Duration BATCH_TIME = Duration.ofMillis(1);

    private static final int MESSAGES_IN_A_CYCLE = 5;

    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);
    private final Requests requests = new Requests(ServiceAddress.parseHost("192.0.2.1"), SERVER);
    private final SplittableRandom random = new SplittableRandom(1);
    private final List<Frame> answers = new ArrayList<>();
    private final Endpoint server = RoceEndpoint.builder(network.attach(SERVER.host()))
            .callbacks(Runnable::run)
            .open();

    // By slot.
    private final int[] clientIds;
    private final int[] serverIds;
    private final int[] serverQpns;

    private int nextId = 2;
    private long serverNanos;

    @SuppressWarnings("FutureReturnValueIgnored") // The connections are counted at the end.
    private ManyConnections(int batches) throws IOException {
        clientIds = new int[batches * BATCH];
        serverIds = new int[batches * BATCH];
        serverQpns = new int[batches * BATCH];
        network.intercept(answers::add);
        server.listen(SERVER, ConnectionRequest::accept);
    }

    public static void main(String[] args) throws IOException {
        int batches = Math.max(Integer.parseInt(args[0]) / BATCH, 1);
        int replacedBatches = Math.max(Integer.parseInt(args[1]) / BATCH, 1);
        int rounds = Integer.parseInt(args[2]);
        ManyConnections run = new ManyConnections(batches);
        long before = Footprint.liveHeap();
        for (int batch = 0; batch < batches; batch++) {
            run.connect(run.slots(batch));
        }
        Figures.print("bytesEach", (double) (Footprint.liveHeap() - before) / (batches * BATCH));
        for (int round = 0; round < rounds; round++) {
            Figures.print(round == 0 ? "warmUp" : "nanosPerMessage", run.replace(replacedBatches));
        }
        int established = run.server.connections().size();
        if (established != batches * BATCH) {
            throw new IllegalStateException(established + " connections are left: " + run.server.counters());
        }
    }

    private int[] slots(int batch) {
        int[] slots = new int[BATCH];
        Arrays.setAll(slots, i -> batch * BATCH + i);
        return slots;
    }

    private double replace(int batches) {
        serverNanos = 0;
        for (int batch = 0; batch < batches; batch++) {
            int[] slots =
                    random.ints(0, clientIds.length).distinct().limit(BATCH).toArray();
            disconnect(slots);
            connect(slots);
        }
        return (double) serverNanos / batches / BATCH / MESSAGES_IN_A_CYCLE;
    }

    private void connect(int[] slots) {
        for (int slot : slots) {
            clientIds[slot] = nextId++;
            network.deliver(requests.req(clientIds[slot]));
        }
        int first = clientIds[slots[0]];
        for (Frame answer : runServer(Duration.ZERO, BATCH)) {
            Rep rep = (Rep) answer.mad().orElseThrow().message();
            int slot = slots[rep.remoteCommId() - first];
            serverIds[slot] = rep.localCommId();
            serverQpns[slot] = rep.localQpn();
            send(
                    slot,
                    Rtu.builder()
                            .localCommId(clientIds[slot])
                            .remoteCommId(serverIds[slot])
                            .build());
        }
        runServer(BATCH_TIME, 0);
    }

    private void disconnect(int[] slots) {
        for (int slot : slots) {
            send(
                    slot,
                    Dreq.builder()
                            .localCommId(clientIds[slot])
                            .remoteCommId(serverIds[slot])
                            .remoteQpn(serverQpns[slot])
                            .build());
        }
        runServer(Duration.ZERO, BATCH);
    }

    private void send(int slot, CmMessage message) {
        network.deliver(requests.frame(clientIds[slot], message));
    }

    private List<Frame> runServer(Duration time, int expectedAnswers) {
        answers.clear();
        long began = System.nanoTime();
        loop.runFor(time);
        serverNanos += System.nanoTime() - began;
        if (answers.size() != expectedAnswers) {
            throw new IllegalStateException(answers.size() + " answers to a batch: " + server.counters());
        }
        return answers;
    }
}
