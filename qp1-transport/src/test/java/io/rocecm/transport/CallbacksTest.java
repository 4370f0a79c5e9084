package io.rocecm.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The default callback executor, on a real thread. */
class CallbacksTest {
    private static final ServiceAddress SERVER = ServiceAddress.parse("192.0.2.2:7471");

    private final Loop loop = Loop.start();
    private final MemoryNetwork network = new MemoryNetwork(loop);
    private final Endpoint server = RoceEndpoint.open(network.attach(SERVER.host()));
    private final Endpoint client = RoceEndpoint.open(network.attach(ServiceAddress.parseHost("192.0.2.1")));

    @AfterEach
    void close() {
        client.close();
        server.close();
        loop.close();
    }

    @Test
    void aConnectionsCallbacksWaitForItsHandler() throws IOException {
        List<String> events = new CopyOnWriteArrayList<>();
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        Semaphore clientHasLeft = new Semaphore(0);
        server.listen(SERVER, request -> {
            request.ended().thenRun(() -> done.complete(events.add("ended")));
            request.accept().thenRun(() -> events.add("established"));
            clientHasLeft.acquire();
            events.add("handler");
        });
        client.connect(SERVER).join().disconnect().join();
        clientHasLeft.release();
        done.join();

        assertThat(events).containsExactly("handler", "established", "ended");
    }

    @Test
    void aHandlerMayWaitForItsOwnConnection() throws IOException {
        CompletableFuture<Ending> ending = new CompletableFuture<>();
        server.listen(
                SERVER,
                request -> ending.complete(request.accept().get().ended().get()));
        client.connect(SERVER)
                .thenAccept(connection -> connection.disconnect().join())
                .join();

        assertThat(ending.join().reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
    }

    @Test
    void manyEndingsAtOnceRunOnFewThreads() throws IOException {
        server.listen(SERVER, ConnectionRequest::accept);
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        List<CompletableFuture<Void>> endings =
                Stream.generate(() -> client.connect(SERVER)).limit(5000).toList().stream()
                        .map(connect -> connect.join().ended().thenRun(() -> {
                            threads.add(Thread.currentThread());
                            IntStream.range(0, 1000).forEach(i -> Thread.onSpinWait());
                        }))
                        .toList();
        client.close();
        endings.forEach(CompletableFuture::join);

        assertThat(threads.size()).isLessThan(Runtime.getRuntime().availableProcessors() + 16);
    }
}
