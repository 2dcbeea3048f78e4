; A pulse that passes a glass sphere, in a box with absorbing walls.
(set! geometry-lattice (make lattice (size 8 6 5)))
(set! geometry (list (make sphere (center 0 0 0) (radius 1) (material (make dielectric (epsilon 4))))))
(set! sources (list (make source (src (make gaussian-src (frequency 0.5) (fwidth 0.5))) (component Ez) (center -2 0 0))))
(set! pml-layers (list (make pml (thickness 0.5))))
(set! resolution 16)
(run-until 6)
