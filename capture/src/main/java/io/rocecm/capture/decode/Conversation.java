package io.rocecm.capture.decode;

import java.util.OptionalInt;

/**
 * The packets of one connection or SIDR exchange.
 *
 * @param number from 1, in the order of first appearance
 * @param port the service's port, if the request was seen and names one
 * @param nvme whether the request was for NVMe over Fabrics, which gives the answer's private data its meaning
 */
record Conversation(long number, OptionalInt port, boolean nvme) {}
