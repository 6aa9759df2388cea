//! Code as HIP's own interface reaches it: by exact symbols, and with arguments already laid out.

use std::sync::Arc;

use hiprun_object::{KernelKind, Object, Symbol};

use super::unit::Unit;
use super::{Launch, check_lds, check_shape, check_support};
use crate::{Device, Dim3, Result};

/// One code object on a device. It goes there when it is first used.
pub struct DirectModule(Unit);

impl DirectModule {
    /// `object` must fit `device`.
    pub fn new(device: &Device, object: Object) -> Self {
        Self(Unit::new(device.clone(), Arc::new(object), None))
    }

    /// What the file says. Kernels go by their index in it.
    pub fn object(&self) -> &Object {
        &self.0.object
    }

    /// The same, to keep.
    pub fn shared_object(&self) -> Arc<Object> {
        self.0.object.clone()
    }

    /// The device that it is for.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Where its address 0 lies on the device. Constructors run first.
    pub fn base(&self) -> Result<Option<u64>> {
        Ok(self.0.constructed()?.base())
    }

    /// Where a variable lies on the device. Constructors run first.
    pub fn address_of(&self, symbol: &Symbol) -> Result<u64> {
        Ok(self.0.global(symbol)?.address())
    }

    /// Checks all of a launch but its arguments, as [`Launch::run`] will.
    pub fn check(&self, kernel: usize, grid: Dim3, block: Dim3, shared: u64) -> Result<()> {
        let limits = self.0.device.describe();
        let kernel = &self.object().kernels()[kernel];
        check_shape(limits, kernel, grid, Some(block))?;
        check_lds(limits, kernel, shared)?;
        check_support(limits, kernel)
    }

    /// The kernels that destroy its globals, if those were constructed and left in good order.
    /// The caller launches them before it drops the module, which then runs none itself.
    pub fn destructors(&self) -> Vec<usize> {
        let is_due = self.0.state().as_ref().is_some_and(|it| it.constructed && !it.cut_short);
        let kernels = self.object().kernels().iter().enumerate();
        let destructors = kernels.filter(|(_, kernel)| is_due && kernel.kind == KernelKind::Fini);
        destructors.map(|(index, _)| index).collect()
    }

    /// Starts to describe a launch. `arguments` has each explicit one at its offset.
    pub fn launch(&self, kernel: usize, arguments: Vec<u8>) -> Launch<'_> {
        let mut launch = Launch::new(&self.0, &self.object().kernels()[kernel]);
        launch.settings.packed = Some(arguments);
        launch
    }
}

impl Drop for DirectModule {
    fn drop(&mut self) {
        self.0.state().take();
    }
}
