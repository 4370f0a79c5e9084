package io.rocecm.benchmarks;

import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.frame.Udp;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntFunction;

/** A loopback address that floods our listener and never reads. It sends as fast as the listener's socket empties. */
final class Noise implements Closeable {
    private static final int TRANSPORT_HEADERS = 20;
    /** More than the kernel charges a socket for one CM message. */
    private static final int BYTES_FOR_A_DATAGRAM = 2048;

    private final DatagramChannel channel = DatagramChannel.open(StandardProtocolFamily.INET);
    private final SplittableRandom random = new SplittableRandom(1);
    private final InetSocketAddress target;
    private final Requests requests;
    private final Requests toClosedPort;
    private final Requests forged;
    private final int batch;
    private int number = 2;

    Noise(ServiceAddress listener) throws IOException {
        InetAddress from = Loopback.pick().host();
        target = new InetSocketAddress(listener.host(), Udp.ROCE_PORT);
        requests = new Requests(from, listener);
        toClosedPort = new Requests(from, ServiceAddress.of(listener.host(), 1));
        forged = new Requests(Loopback.pick().host(), listener);
        channel.bind(new InetSocketAddress(from, Udp.ROCE_PORT));
        // The listener asks for as much, so this shows what it was granted.
        channel.setOption(StandardSocketOptions.SO_RCVBUF, 4 << 20);
        batch = channel.getOption(StandardSocketOptions.SO_RCVBUF) / BYTES_FOR_A_DATAGRAM / 2;
    }

    void sendRequests(int count) throws IOException, InterruptedException {
        send(count, n -> requests.req(n).udpPayload());
    }

    void sendJunk(int count) throws IOException, InterruptedException {
        send(count, this::junk);
    }

    private byte[] junk(int n) {
        return switch (n % 6) {
            case 0 -> randomBytes();
            case 1 -> Arrays.copyOf(requests.req(n).udpPayload(), 1 + random.nextInt(270));
            case 2 -> withBitFlipped(requests.req(n).udpPayload());
            case 3 ->
                requests.frame(
                                n,
                                Rtu.builder()
                                        .localCommId(n)
                                        .remoteCommId(random.nextInt())
                                        .build())
                        .udpPayload();
            case 4 -> toClosedPort.req(n).udpPayload();
            default ->
                requests.frame(n, forged.req(n).mad().orElseThrow().message()).udpPayload();
        };
    }

    private byte[] randomBytes() {
        byte[] bytes = new byte[1 + random.nextInt(400)];
        random.nextBytes(bytes);
        return bytes;
    }

    private byte[] withBitFlipped(byte[] bytes) {
        bytes[random.nextInt(TRANSPORT_HEADERS, bytes.length)] ^= (byte) (1 << random.nextInt(8));
        return bytes;
    }

    private void send(int count, IntFunction<byte[]> datagram) throws IOException, InterruptedException {
        for (int i = 0; i < count; i++) {
            while (i % batch == 0
                    && KernelSocket.on(target.getAddress()).queuedBytes() > (long) batch * BYTES_FOR_A_DATAGRAM) {
                Thread.sleep(2);
            }
            channel.send(ByteBuffer.wrap(datagram.apply(number++)), target);
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
