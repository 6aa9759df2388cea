"""Ten steps of charged particles on a chain, on OpenMM's HIP platform and on its reference."""

import numpy as np
import openmm as mm


def forces_after_steps(platform: str) -> np.ndarray:
    system = mm.System()
    bonds = mm.HarmonicBondForce()
    pairs = mm.NonbondedForce()
    positions = []
    for index in range(27):
        system.addParticle(12.0)
        pairs.addParticle(0.2 * (-1) ** index, 0.3, 0.5)
        positions.append(0.4 * mm.Vec3(index % 3, index // 3 % 3, index // 9))
    for index in range(26):
        bonds.addBond(index, index + 1, 0.45, 500.0)
    system.addForce(bonds)
    system.addForce(pairs)
    integrator = mm.VerletIntegrator(0.001)
    context = mm.Context(system, integrator, mm.Platform.getPlatformByName(platform))
    context.setPositions(positions)
    integrator.step(10)
    forces = context.getState(getForces=True).getForces(asNumpy=True)
    return forces.value_in_unit_system(mm.unit.md_unit_system)


want = forces_after_steps("Reference")
got = forces_after_steps("HIP")
print("forces", np.abs(want).max() > 100 and np.abs(got - want).max() < 0.01)
