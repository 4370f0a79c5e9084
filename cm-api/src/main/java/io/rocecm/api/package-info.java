/**
 * What applications see, the same for RoCE and iWARP. Start at {@link io.rocecm.api.Endpoint}.
 *
 * <p>Applications implement {@link io.rocecm.api.RequestHandler}, and a device's driver implements
 * {@link io.rocecm.api.QueuePairPort} and {@link io.rocecm.api.DeviceOptions}. Only rocecm implements the endpoint, the
 * listener, the request and the connection, which may gain methods.
 *
 * <p>No argument and no result is null. A value outside its range throws {@link IllegalArgumentException} at once;
 * what goes wrong later, on the network or in the device, arrives as an {@link io.rocecm.api.Ending}.
 */
package io.rocecm.api;
