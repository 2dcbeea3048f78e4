# Each row of a table adds the model, the batch and the layout.
transformer: { framework: nanotron }
