package io.rocecm.interop;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.DataPath;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.MemoryRegion;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.UdpTransport;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Connects to an {@code rping} server, adds an error to one register, and offers a buffer to be READ. */
final class CorruptedClient {
    private static final int QUEUE_PAIR_2 = 0x2_0300;
    private static final int FIELD = 0xFF_FFFF;
    private static final int BYTES = 3072;

    private CorruptedClient() {}

    /** The arguments are the server's address, the register's offset in its queue pair's block, and the error. */
    public static void main(String[] args) throws Exception {
        ErnicModel model = ErnicModel.create(Generation.V3);
        Ernic driver = Ernic.builder(model.registers()).dma(model.dma()).open();
        ConnectionOptions options =
                ConnectionOptions.builder().ackTimeout(Duration.ofMillis(250)).build();
        try (Endpoint endpoint = RoceEndpoint.builder(model.share(UdpTransport.open()))
                .device(driver)
                .open()) {
            DataPath data = DataPath.of(
                    endpoint.connect(ServiceAddress.parse(args[0]), options).get());
            int offset = QUEUE_PAIR_2 + Integer.decode(args[1]);
            int value = model.registers().read(offset);
            model.registers().write(offset, (value & ~FIELD) | ((value + Integer.decode(args[2])) & FIELD));

            MemoryRegion source = data.register(BYTES, MemoryRegion.Access.REMOTE_READ);
            ByteBuffer offer = ByteBuffer.allocate(16).putLong(source.address()).putInt(source.key());
            data.send(offer.putInt(BYTES).array()).get();
            // Soft-RoCE may retry for ever, or go quiet, so only a time limit ends some of these.
            data.receive().get(Integer.decode(args[2]) == 0 ? 60 : 4, TimeUnit.SECONDS);
            System.out.println("outcome: it was read");
        } catch (ExecutionException e) {
            System.out.println("outcome: " + e.getCause());
        } catch (TimeoutException e) {
            System.out.println("outcome: it hung");
        }
    }
}
