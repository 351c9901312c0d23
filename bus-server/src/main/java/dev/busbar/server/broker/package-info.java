/**
 * The broker inside the server. It speaks AMQP 0-9-1, so nodes use the stock RabbitMQ binder.
 */
@NullMarked
package dev.busbar.server.broker;

import org.jspecify.annotations.NullMarked;
